// The kinds of picture, each as an SVG element.
#pragma once

#include <string>
#include <vector>

#include "output/sweep.hpp"
#include "report/ruler.hpp"

namespace scatter::report {

struct PlotAxis {
  std::string title{};
  /// Of its pixels; finite and increasing.
  std::vector<double> edges{};
  Ruler ruler{};
};

struct Plot {
  std::string title{};
  std::string quantity{};
  /// Across, then up.
  std::vector<PlotAxis> axes{};
  /// Row-major over the axes; NaN where there is no finite value.
  std::vector<double> values{};
  /// A band around each value: two quantiles, or the range of several cells.
  std::vector<double> least{}, greatest{};
  /// The standard error of each value, if it is known.
  std::vector<double> errors{};
  /// Whether a value of zero is marked as an empty cell.
  bool marks_empty = false;
  /// Whether both axes are lengths, so that the picture should keep their ratio.
  bool to_scale = false;
};

std::string step_plot(const Plot& plot);

/// `colours` is the ruler of the colour bar, and `side` the picture's longer side in pixels.
std::string heat_map(const Plot& plot, Ruler colours, double side);

std::string comparison_chart(const Comparison& comparison);

/// A strategy's time at each value of a setting, where it has one.
struct Curve {
  Strategy strategy;
  std::vector<std::optional<Timing>> timings;
};

std::string curve_chart(const std::string& title, const Variation& across, const std::vector<Curve>& curves);

/// `comparisons` are row-major over `across` and `up`, and null where a case failed.
std::string winner_map(const std::string& title, const Variation& across, const Variation& up,
                       const std::vector<const Comparison*>& comparisons);

}  // namespace scatter::report
