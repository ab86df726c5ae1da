// The three kinds of picture, each as an SVG element.
#pragma once

#include <string>
#include <vector>

#include "output/comparison.hpp"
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
  /// The range of the cells behind each value, if there are several.
  std::vector<double> least{}, greatest{};
  /// Whether both axes are lengths, so that the picture should keep their ratio.
  bool to_scale = false;
};

std::string step_plot(const Plot& plot);

/// `colours` is the ruler of the colour bar, and `side` the picture's longer side in pixels.
std::string heat_map(const Plot& plot, Ruler colours, double side);

std::string comparison_chart(const Comparison& comparison);

}  // namespace scatter::report
