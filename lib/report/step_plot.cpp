#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "report/canvas.hpp"
#include "report/plots.hpp"

namespace scatter::report {
namespace {

constexpr std::size_t kMostBars = 128;

Ruler upright_ruler(const Plot& plot) {
  std::vector<double> all = plot.values;
  for (const auto* band : {&plot.least, &plot.greatest}) all.insert(all.end(), band->begin(), band->end());
  Ruler ruler = ruler_for(all);
  for (std::size_t step = 0; step < plot.errors.size(); ++step) {
    const double value = plot.values[step], error = plot.errors[step];
    if (!std::isfinite(std::abs(value) + error)) continue;
    ruler.high = std::max(ruler.high, value + error);
    if (ruler.kind == Ruler::Kind::linear) ruler.low = std::min(ruler.low, value - error);
  }
  constexpr double kLargest = std::numeric_limits<double>::max();
  if (ruler.kind == Ruler::Kind::linear) {
    // Start from zero, unless that would flatten the curve.
    if (ruler.low > 0 && ruler.low < 0.8 * ruler.high) ruler.low = 0;
    if (ruler.high < 0 && ruler.high > 0.8 * ruler.low) ruler.high = 0;
    const double margin = ruler.high / 16 - ruler.low / 16;
    if (ruler.low != 0) ruler.low = std::max(ruler.low - margin, -kLargest);
    if (ruler.high != 0) ruler.high = std::min(ruler.high + margin, kLargest);
  } else {
    ruler.low = ruler.low > 0 ? std::max(ruler.low / 2, std::numeric_limits<double>::denorm_min())
                              : std::max(ruler.low * 2, -kLargest);
    ruler.high = ruler.high > 0 ? std::min(ruler.high * 2, kLargest) : 0;
  }
  return ruler;
}

}  // namespace

std::string step_plot(const Plot& plot) {
  const PlotAxis& across = plot.axes.at(0);
  const Ruler up = upright_ruler(plot);
  const Box box{axis_width(up) + 4, 34, 780, 290};
  Canvas canvas;
  canvas.grid(box, Side::left, up);

  const auto is_drawn = [&](std::size_t step) {
    const bool is_zero = plot.values[step] == 0 && (plot.least.empty() || plot.least[step] == 0);
    return std::isfinite(plot.values[step]) && !(plot.marks_empty && is_zero);
  };
  // Categories are no neighbours, so each stands apart while there is room.
  const bool are_apart = across.ruler.category && plot.values.size() <= kMostBars;
  std::string curve, shade, bars;
  for (std::size_t step = 0; step < plot.values.size(); ++step) {
    const double gap = are_apart ? 0.12 : 0;
    const double left = box.x(across.ruler.fraction(across.edges[step] + gap));
    const double right = box.x(across.ruler.fraction(across.edges[step + 1] - gap));
    if (!is_drawn(step)) {
      canvas.fill({left, box.bottom() - 8, right - left, 8}, plot.values[step] == 0 ? kEmpty : kMissing);
      continue;
    }
    const double y = box.y(up.fraction(plot.values[step]));
    const bool joined = !are_apart && step > 0 && is_drawn(step - 1);
    curve += joined ? fmt::format("V{:.1f}H{:.1f}", y, right) : fmt::format("M{:.1f} {:.1f}H{:.1f}", left, y, right);
    if (!plot.errors.empty()) {
      bars += fmt::format("M{:.1f} {:.1f}V{:.1f}", (left + right) / 2,
                          box.y(up.fraction(plot.values[step] - plot.errors[step])),
                          box.y(up.fraction(plot.values[step] + plot.errors[step])));
    }
    const bool band = !plot.least.empty();
    shade +=
        fmt::format("M{0:.1f} {1:.1f}H{2:.1f}V{3:.1f}H{0:.1f}z", left, box.y(up.fraction(band ? plot.least[step] : 0)),
                    right, band ? box.y(up.fraction(plot.greatest[step])) : y);
  }
  canvas.add(fmt::format(R"(<path d="{}" fill="{}" fill-opacity="{}"/>)", shade, kAccent, are_apart ? 0.35 : 0.16));
  canvas.outline(box);
  canvas.add(fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="1.6" stroke-linejoin="round"/>)", curve,
                         kAccent));
  if (!bars.empty()) canvas.add(fmt::format(R"(<path class="errors" d="{}" stroke="{}"/>)", bars, kInk));
  canvas.axis(box, Side::bottom, across.ruler, across.title);
  canvas.axis(box, Side::left, up, plot.quantity);
  canvas.heading(box, plot.title);
  return canvas.svg(box.right() + 36, box.bottom() + 52, plot.title);
}

}  // namespace scatter::report
