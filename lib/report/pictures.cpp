#include "report/pictures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "output/blocks.hpp"
#include "report/plots.hpp"
#include "report/subject.hpp"

namespace scatter::report {
namespace {

using hdf5::Shape;

constexpr i64 kMostComponents = 4, kMostFrames = 5;

/// The axes that a picture keeps, and the one step that it shows, if so.
struct View {
  std::vector<std::size_t> axes;
  std::optional<i64> frame{};
};

/// The array itself, or pairs of neighbouring axes. A series has its first axis over time, and a few steps as frames.
std::vector<View> views_of(const Subject& subject) {
  const std::size_t axes = subject.axes.size();
  std::vector<View> views;
  if (axes == 1) views.push_back({{0}});
  for (std::size_t axis = 0; axis + 1 < axes && (axis == 0 || subject.steps.empty()); ++axis)
    views.push_back({{axis, axis + 1}});
  if (axes == 3 && subject.steps.empty()) views.insert(views.begin() + 1, View{{0, 2}});
  const i64 steps = std::ssize(subject.steps), frames = axes > 2 ? std::min(steps, kMostFrames) : 0;
  for (i64 k = 0; k < frames; ++k) views.push_back({{1, 2}, k * (steps - 1) / std::max<i64>(frames - 1, 1)});
  return views;
}

/// The positions of the least fraction, of the one nearest to the median, and of the greatest.
std::array<i64, 3> band_of(const std::vector<double>& q) {
  const auto middle = std::ranges::min_element(q, {}, [](double fraction) { return std::abs(fraction - 0.5); });
  return {std::ranges::min_element(q) - q.begin(), middle - q.begin(), std::ranges::max_element(q) - q.begin()};
}

/// The first components of a cell's numbers, each with the three quantiles of its band if there are quantiles.
std::vector<i64> shown_numbers(const Subject& subject, i64 components) {
  std::vector<i64> shown;
  for (i64 component = 0; component < std::min(components, kMostComponents); ++component) {
    if (subject.q.size() < 2) shown.push_back(component);
    for (std::size_t k = 0; k < 3 && subject.q.size() >= 2; ++k)
      shown.push_back(component * std::ssize(subject.q) + band_of(subject.q).at(k));
  }
  // Maps show each quantile once.
  if (subject.axes.size() > 1) shown.erase(std::unique(shown.begin(), shown.end()), shown.end());
  return shown;
}

/// Each view of each of a cell's numbers.
std::vector<Projection> plan_projections(const Shape& shape, const Subject& subject, const std::vector<i64>& shown) {
  const std::vector<View> views = views_of(subject);
  const i64 pictures = std::ssize(views) * std::ssize(shown);
  const i64 most_pixels = subject.axes.size() == 1 ? kMostSteps : pictures == 1 ? 512 : pictures <= 4 ? 360 : 180;
  std::vector<Projection> projections;
  for (const i64 component : shown) {
    for (const View& view : views) {
      Projection& projection = projections.emplace_back(Projection{.component = component, .frame = view.frame});
      for (const std::size_t axis : view.axes)
        projection.kept.push_back({axis, shape[axis], ceil_div(shape[axis], most_pixels)});
    }
  }
  return projections;
}

PlotAxis plot_axis(const SubjectAxis& subject, const KeptAxis& kept) {
  PlotAxis axis{.title = subject.title};
  for (i64 pixel = 0; pixel <= kept.pixels(); ++pixel)
    axis.edges.push_back(subject.edge(std::min(pixel * kept.step, kept.cells)));

  // A bin without end gets a tenth of the finite bins' width.
  std::vector<double> finite = axis.edges;
  std::erase_if(finite, [](double edge) { return std::isinf(edge); });
  if (finite.size() < axis.edges.size()) {
    if (finite.empty()) finite = {0};
    const double stub =
        finite.size() > 1 ? finite.back() / 10 - finite.front() / 10 : std::max(1.0, std::abs(finite[0]) / 10);
    for (double& edge : axis.edges) {
      if (std::isinf(edge)) edge = edge < 0 ? finite.front() - stub : finite.back() + stub;
    }
    axis.title += " (infinite bins cut short)";
  }
  axis.ruler = {.low = axis.edges.front(),
                .high = axis.edges.back(),
                .kind = subject.log ? Ruler::Kind::log : Ruler::Kind::linear,
                .whole = subject.whole,
                .category = subject.category};
  return axis;
}

/// How many cells of the picture's plane lie in a pixel.
double cells_in_pixel(const Projection& projection, i64 pixel) {
  double cells = 1;
  for (auto kept = projection.kept.rbegin(); kept != projection.kept.rend(); ++kept) {
    cells *= static_cast<double>(std::min(kept->step, kept->cells - pixel % kept->pixels() * kept->step));
    pixel /= kept->pixels();
  }
  return cells;
}

Plot plot_of(const Subject& subject, const Projection& projection) {
  Plot plot{.quantity = subject.quantity,
            .errors = subject.errors,
            .marks_empty = subject.zero_is_empty,
            .to_scale = subject.to_scale && (subject.steps.empty() || projection.frame)};
  for (const KeptAxis& kept : projection.kept) plot.axes.push_back(plot_axis(subject.axes[kept.axis], kept));
  const bool summed = subject.additive && subject.axes.size() > 2;
  const bool band = subject.axes.size() == 1 && projection.kept[0].step > 1;
  for (const Tally& tally : projection.pixels) {
    const double divisor = summed ? cells_in_pixel(projection, std::ssize(plot.values)) : tally.count;
    plot.values.push_back(tally.count == 0 ? std::nan("") : tally.sum / divisor + subject.shift);
    if (band) plot.least.push_back(tally.least);
    if (band) plot.greatest.push_back(tally.greatest);
  }
  return plot;
}

std::string view_title(const Subject& subject, const Projection& projection) {
  if (subject.axes.size() <= 2) return "";
  std::vector<std::string> hidden;
  for (std::size_t axis = projection.frame ? 1 : 0; axis < subject.axes.size(); ++axis) {
    if (std::ranges::count(projection.kept, axis, &KeptAxis::axis) == 0) hidden.push_back(subject.axes[axis].title);
  }
  std::string title =
      projection.frame ? fmt::format(", step {}", subject.steps.at(static_cast<std::size_t>(*projection.frame))) : "";
  if (hidden.empty()) return title;
  return title + (subject.additive ? ", summed along " : ", averaged along ") +
         (hidden.size() == 1 ? hidden[0] : "the other axes");
}

std::string caption_of(const std::vector<Projection>& projections, const Shape& shape, std::size_t axes, i64 components,
                       bool has_band, const Tally& all) {
  i64 step = 1;
  for (const Projection& projection : projections) {
    for (const KeptAxis& kept : projection.kept) step = std::max(step, kept.step);
  }
  std::string caption;
  if (step > 1 && axes == 1)
    caption +=
        fmt::format("Each step is the mean of {} cells{}. ", step, has_band ? "" : ", and the band is their range");
  if (step > 1 && axes > 1) caption += fmt::format("Each pixel is the mean of up to {} cells a side. ", step);
  if (components > kMostComponents)
    caption += fmt::format("These are the first {} of {} components. ", kMostComponents, components);
  if (all.count < static_cast<double>(cells_of(shape)))
    caption += "NaN and infinite cells are left out; grey means no finite value. ";
  if (all.least == 0 && all.greatest == 0) caption += "Every finite cell is zero. ";
  return caption;
}

}  // namespace

Pictures draw_result(hid_t group, const ResultSpec& spec) {
  const hdf5::Handle values = hdf5::open(group, "values");
  const Shape shape = hdf5::shape_of(values);
  if (cells_of(shape) == 0) return {.caption = "The result has no cells."};
  const Subject subject = subject_of(group, spec);
  const std::size_t axes = subject.axes.size();
  const bool has_components = shape.size() > axes + (subject.q.empty() ? 0 : 1),
             has_band = axes == 1 && subject.q.size() > 1;
  const i64 components = has_components ? shape[axes] : 1, quantiles = std::max<i64>(std::ssize(subject.q), 1);
  auto projections = plan_projections(shape, subject, shown_numbers(subject, components));

  Pictures pictures{.in_threes = subject.steps.empty() ? axes == 3 : axes > 2,
                    .all_cells = project(values, axes, projections)};
  pictures.caption = caption_of(projections, shape, axes, components, has_band, pictures.all_cells);
  if (has_band) {
    const auto q = [&](std::size_t k) { return subject.q[static_cast<std::size_t>(band_of(subject.q).at(k))]; };
    pictures.caption += fmt::format("The line is the {} quantile, and the band runs from {} to {}. ", q(1), q(0), q(2));
  }
  bool has_empty = false;
  for (std::size_t k = has_band ? 1 : 0; k < projections.size(); k += has_band ? 3 : 1) {
    const Projection& projection = projections[k];
    Plot plot = plot_of(subject, projection);
    if (has_band) {
      plot.least = plot_of(subject, projections[k - 1]).values;
      plot.greatest = plot_of(subject, projections[k + 1]).values;
    }
    has_empty = has_empty || (plot.marks_empty && std::ranges::count(plot.values, 0.0) > 0);
    plot.title = spec.name + (has_components ? fmt::format("[{}]", projection.component / quantiles) : "");
    if (!subject.q.empty() && !has_band)
      plot.title += fmt::format(", q = {}", subject.q[static_cast<std::size_t>(projection.component % quantiles)]);
    plot.title += view_title(subject, projection);
    pictures.svg += axes == 1 ? step_plot(plot)
                              : heat_map(plot, ruler_for(plot.values),
                                         projections.size() == 1 ? 512
                                         : pictures.in_threes    ? 300
                                                                 : 400);
  }
  if (has_empty)
    pictures.caption += axes == 1 ? "Orange marks on the axis are empty cells, which hold zero. "
                                  : "White cells are empty: they hold zero. ";
  if (!subject.errors.empty()) pictures.caption += "An error bar is the root of the bin's sum of squared weights.";
  return pictures;
}

}  // namespace scatter::report
