#include <algorithm>

#include "core/names.hpp"
#include "report/canvas.hpp"
#include "report/plots.hpp"

namespace scatter::report {

std::string comparison_chart(const Comparison& comparison) {
  constexpr const char* kUnsteady = "#e0a04a";
  constexpr double kRow = 30;
  Comparison rows = comparison;
  std::erase_if(rows, [](const StrategyFigures& row) { return !row.not_applicable.empty(); });
  if (rows.empty()) return "";
  std::ranges::sort(rows, {}, &StrategyFigures::seconds);

  const double slowest = std::ranges::max(rows, {}, &StrategyFigures::seconds_max).seconds_max;
  const double unit = slowest >= 1 ? 1 : 1e3;
  const Ruler time{0, std::max(slowest * unit, 1e-6) * 1.12};
  const Box box{96, 34, 760, kRow * static_cast<double>(rows.size()) + 8};
  const auto x_of = [&](double seconds) { return box.x(time.fraction(seconds * unit)); };

  Canvas canvas;
  canvas.grid(box, Side::bottom, time);
  double y = box.top + 4 + kRow / 2;
  for (const StrategyFigures& row : rows) {
    canvas.text(box.left - 10, y + 4.5, name_of(row.strategy), "end");
    canvas.fill({box.left, y - 10, x_of(row.seconds) - box.left, 20}, row.reproducible() ? kAccent : kUnsteady);
    canvas.line(x_of(row.seconds_min), y, x_of(row.seconds_max), y);
    for (const double end : {row.seconds_min, row.seconds_max}) canvas.line(x_of(end), y - 4, x_of(end), y + 4);
    canvas.text(x_of(row.seconds_max) + 8, y + 4.5, seconds_text(row.seconds), "start");
    y += kRow;
  }
  canvas.outline(box);
  canvas.axis(box, Side::bottom, time, std::string("median time and its range (") + (unit == 1 ? "s)" : "ms)"));
  canvas.fill({box.left, 11, 12, 12}, kAccent);
  canvas.text(box.left + 18, 22, "same bits in every trial", "start");
  canvas.fill({box.left + 190, 11, 12, 12}, kUnsteady);
  canvas.text(box.left + 208, 22, "bits changed", "start");
  return canvas.svg(box.right() + 24, box.bottom() + 52, "The time that each strategy took");
}

}  // namespace scatter::report
