// The report's style sheet.
#pragma once

namespace scatter::report {

inline constexpr const char* kStyle = R"(
body { margin: 0; background: #f3f4f6; color: #1f2937; font: 15px/1.5 system-ui, Helvetica, Arial, sans-serif }
header, section { box-sizing: border-box; max-width: 1320px; margin: 20px auto; padding: 22px 28px; overflow-wrap: anywhere }
header { margin-bottom: 0; padding-bottom: 2px }
section { background: #fff; border: 1px solid #e1e4e9; border-radius: 10px }
h1 { margin: 0; font-size: 28px }
h2 { margin: 0; font-size: 21px }
h3 { margin: 28px 0 4px; font-size: 17px }
p { margin: 4px 0 }
.quiet, figcaption, dt, th { color: #5b6472 }
figure { margin: 14px 0 }
figure div { display: flex; flex-wrap: wrap; gap: 8px 4px; justify-content: center; align-items: flex-start }
figcaption { font-size: 13px; text-align: center }
svg { max-width: 100%; height: auto }
@media (min-width: 1000px) { .in-threes svg { max-width: 32.9% } }
dl { display: flex; flex-wrap: wrap; gap: 10px 36px; margin: 0; padding-top: 14px; border-top: 1px solid #e7e9ee }
dt { font-size: 12px }
dd { margin: 0 }
dd, td { font-variant-numeric: tabular-nums }
p.quiet { font-size: 13px }
.wide { margin: 14px 0 8px }
.wide, pre { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px }
th, td { padding: 6px 10px; border-bottom: 1px solid #e7e9ee; text-align: right; white-space: nowrap }
th { font-size: 12px; font-weight: 600 }
.name, td[colspan] { text-align: left }
td[colspan] { color: #5b6472; white-space: normal }
td:first-child { font-weight: 600 }
details { margin-top: 10px; font-size: 14px }
pre { margin: 12px 0; padding: 14px 16px; background: #f8f9fb; border-radius: 6px; font-size: 13px }
@media (max-width: 700px) {
  header, section { padding: 14px 12px; border-radius: 0 }
  figure div { overflow-x: auto; justify-content: safe center }
  svg { min-width: 480px }
}
@media print { body { background: none } section { border: 0; break-inside: avoid } }
)";

}  // namespace scatter::report
