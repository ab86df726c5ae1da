// What a parsed job means to the library.
#include "job/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <scatter/accumulator.hpp>

#include "job/keys.hpp"
#include "job/tree.hpp"

namespace scatter {
namespace {

Workload options_of(const ScatterSpec& spec, int components) {
  return ScatterOptions{.size = spec.size.value_or(1),
                        .op = spec.op,
                        .dtype = spec.dtype.value_or(traits_of(spec.op).gives_floats ? Type::float64 : Type::int64),
                        .components = components,
                        .out_of_range = spec.out_of_range,
                        .previous = spec.previous};
}

Workload options_of(const HistogramSpec& spec, int components) {
  HistogramOptions options{.weighted = spec.weighted,
                           .statistic = spec.statistic,
                           .normalize = spec.normalize,
                           .components = components,
                           .q = spec.q,
                           .pick = spec.pick,
                           .counts = true};
  double bins = 1, with_flow = 1;
  for (const AxisSpec& axis : spec.axes) {
    if (axis.is_categorical()) {
      options.axes.push_back({.categories = axis.categories.value_or(Categories{0})});
    } else if (axis.edges.empty()) {
      options.axes.push_back({axis.bins, axis.range.value_or(std::array{1.0, 10.0}), axis.scale});
    } else {
      options.axes.push_back({.edges = axis.edges});
    }
    const auto count = static_cast<double>(axis.edges.empty() ? axis.bins : std::ssize(axis.edges) - 1);
    bins *= count;
    with_flow *= count + 2;
  }
  const bool can_flow = spec.normalize == Normalize::none && components == 0 && !is_quantile(spec.statistic) &&
                        !picks_a_row(spec.statistic) && std::ranges::none_of(spec.axes, &AxisSpec::is_categorical);
  // With many short axes, the flow bins would dwarf the histogram.
  options.flow = can_flow && with_flow <= std::max(2 * bins, 0x1p20);
  return options;
}

template <class T>
T on_axis(const std::vector<T>& list, const char* key, std::size_t axis, std::size_t dimensions, T placeholder) {
  if (list.size() <= 1) return list.empty() ? placeholder : list[0];
  if (list.size() != dimensions) {
    throw OptionError(key, fmt::format("{} values for a {}-dimensional grid; give one, or one for each axis",
                                       list.size(), dimensions));
  }
  return list[axis];
}

Workload options_of(const DepositSpec& spec, int components) {
  DepositOptions options{.shape = spec.shape,
                         .centering = spec.centering,
                         .dtype = spec.dtype,
                         .statistic = spec.statistic,
                         .components = components,
                         .normalize = spec.normalize};
  const std::size_t dimensions =
      spec.dimensions > 0 ? static_cast<std::size_t>(spec.dimensions)
                          : std::max({spec.cells.size(), spec.lower.size(), spec.upper.size(), spec.boundary.size()});
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    options.axes.push_back({on_axis(spec.cells, "cells", axis, dimensions, i64{1}),
                            on_axis(spec.lower, "lower", axis, dimensions, 0.0),
                            on_axis(spec.upper, "upper", axis, dimensions, 1.0),
                            on_axis(spec.boundary, "boundary", axis, dimensions, Boundary::periodic)});
  }
  return options;
}

}  // namespace

std::string InputSpec::glob() const {
  if (pattern.starts_with('/')) return pattern;
  std::string escaped;
  for (const char letter : (folder / "").string()) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped + pattern;
}

Workload workload_of(const ResultSpec& result) {
  return std::visit([&](const auto& spec) { return options_of(spec, result.components); }, result.kind);
}

std::vector<i64> step_numbers(const std::vector<Moment>& series) {
  std::vector<i64> numbers(series.size());
  std::ranges::transform(series, numbers.begin(), &Moment::iteration);
  return numbers;
}

std::vector<i64> shape_of(const Job& job, const Workload& workload) {
  std::vector<i64> shape = shape_of(workload);
  if (!job.series.empty()) shape.insert(shape.begin(), std::ssize(job.series));
  return shape;
}

bool numbers_rows(const ResultSpec& result) {
  const auto* histogram = std::get_if<HistogramSpec>(&result.kind);
  return histogram != nullptr && picks_a_row(histogram->statistic) && !histogram->pick;
}

std::string kind_name(const ResultSpec& result) { return job::kind_key().choices.at(result.kind.index()); }

UsageError job_error(const Job& job, const std::string& path, const std::string& reason) {
  // A key that was left at its default has the line of the map that would hold it.
  std::string known = path;
  while (!job.lines.contains(known) && known.find('.') != std::string::npos) known.erase(known.rfind('.'));
  const auto line = job.lines.find(known);
  return job::located_error(job.source, line == job.lines.end() ? 1 : line->second, path, reason);
}

UsageError job_error(const Job& job, const ResultSpec& result, const OptionError& error) {
  const std::string path = "results." + result.name + (error.key.empty() ? "" : "." + error.key);
  if (error.key == "strategy" && !job.lines.contains(path) && job.lines.contains("strategy")) {
    return job_error(job, "strategy", "for result " + result.name + ", " + error.reason);
  }
  return job_error(job, path, error.reason);
}

}  // namespace scatter
