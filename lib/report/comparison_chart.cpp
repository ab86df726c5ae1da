#include <algorithm>

#include "core/names.hpp"
#include "report/canvas.hpp"
#include "report/plots.hpp"
#include "text/figures.hpp"

namespace scatter::report {

std::string comparison_chart(const Comparison& comparison) {
  constexpr const char* kUnsteady = "#e0a04a";
  constexpr double kRow = 30;
  const std::vector<StrategyFigures> rows = comparison.ranked();
  double slowest = 0;
  for (const StrategyFigures& row : rows) slowest = std::max(slowest, row.timing().greatest);
  const double unit = slowest >= 1 ? 1 : 1e3;
  const Ruler time{0, std::max(slowest * unit, 1e-6) * 1.14};
  const Box box{96, 34, 760, kRow * static_cast<double>(rows.size()) + 8};
  const auto x_of = [&](double seconds) { return box.x(time.fraction(seconds * unit)); };

  Canvas canvas;
  canvas.grid(box, Side::bottom, time);
  double y = box.top + 4 + kRow / 2;
  for (const StrategyFigures& row : rows) {
    canvas.text(box.left - 10, y + 4.5, name_of(row.strategy), "end");
    canvas.fill({box.left, y - 10, x_of(row.timing().median) - box.left, 20}, row.reproducible() ? kAccent : kUnsteady);
    canvas.line(x_of(row.timing().least), y, x_of(row.timing().greatest), y);
    for (const double end : {row.timing().least, row.timing().greatest})
      canvas.line(x_of(end), y - 4, x_of(end), y + 4);
    canvas.text(x_of(row.timing().greatest) + 8, y + 4.5, seconds_text(row.timing().median), "start");
    y += kRow;
  }
  canvas.outline(box);
  const int threads = rows.at(0).timing().threads;
  canvas.axis(box, Side::bottom, time,
              "median time and its range" + (threads > 0 ? " on " + counted(threads, "thread") : "") +
                  (unit == 1 ? " (s)" : " (ms)"));
  canvas.fill({box.left, 11, 12, 12}, kAccent);
  canvas.text(box.left + 18, 22, "same result in every run", "start");
  canvas.fill({box.left + 200, 11, 12, 12}, kUnsteady);
  canvas.text(box.left + 218, 22, "results differed", "start");
  return canvas.svg(box.right() + 24, box.bottom() + 52, "The time that each strategy took");
}

}  // namespace scatter::report
