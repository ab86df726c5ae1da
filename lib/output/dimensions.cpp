// Named dimensions and coordinates: netCDF's dimension scales and NeXus's NXdata.
#include <fmt/core.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "output/views.hpp"

namespace scatter::output {
namespace {

using hdf5::check;
using hdf5::Handle;
using hdf5::write_attribute;

/// Coordinates of a longer axis would rival the values in size.
constexpr i64 kMostCoordinates = i64{1} << 20;

struct Dimension {
  Handle scale;
  /// Its entry in NXdata's `axes`: a dataset's name, or "." for plain indices.
  std::string axis = ".";
};

/// A dimension without coordinates, which takes no room in the file.
Dimension bare_dimension(hid_t group, const std::string& name, i64 size) {
  const Handle scale(H5Dcreate2(group, name.c_str(), H5T_NATIVE_FLOAT, hdf5::create_space({size}), H5P_DEFAULT,
                                H5P_DEFAULT, H5P_DEFAULT),
                     "cannot create " + name);
  // netCDF knows such a dimension by this very text.
  check(H5DSset_scale(scale, fmt::format("This is a netCDF dimension but not a netCDF variable.{:10}", size).c_str()));
  return {scale};
}

Dimension labelled_dimension(const Stored& result, std::size_t axis, const std::string& name,
                             const std::function<double(i64)>& coordinate) {
  const i64 size = result.shape[axis];
  if (size > kMostCoordinates) return bare_dimension(result.group, name, size);
  std::vector<double> points;
  points.reserve(static_cast<std::size_t>(size));
  for (i64 point = 0; point < size; ++point) points.push_back(coordinate(point));
  const Handle scale = hdf5::write_all(result.group, name, points);
  check(H5DSset_scale(scale, name.c_str()));
  write_caption(scale, caption_of(result.spec, axis));
  return {scale, std::isfinite(points.front() + points.back()) ? name : "."};
}

std::vector<Dimension> dimensions_of(const Stored& result, const ScatterOptions&) {
  return {bare_dimension(result.group, "slot", result.shape[0])};
}

std::vector<Dimension> dimensions_of(const Stored& result, const HistogramOptions& options) {
  std::vector<Dimension> dimensions;
  for (std::size_t axis = 0; axis < options.axes.size(); ++axis) {
    const std::string name = bins_name(options.axes[axis], axis);
    const Handle stored = hdf5::open(result.group, name);
    check(H5DSset_scale(stored, name.c_str()));
    write_caption(stored, caption_of(result.spec, axis));
    if (options.axes[axis].categories) {
      dimensions.push_back({stored, name});
      continue;
    }
    const std::vector<double> edges =
        result.shape[axis] > kMostCoordinates ? std::vector<double>{} : hdf5::read_all<double>(stored);
    const bool log = options.axes[axis].scale == Scale::log;
    dimensions.push_back(labelled_dimension(result, axis, fmt::format("centers_{}", axis), [&](i64 bin) {
      const double low = edges[static_cast<std::size_t>(bin)], high = edges[static_cast<std::size_t>(bin) + 1];
      return log ? std::sqrt(low) * std::sqrt(high) : low / 2 + high / 2;
    }));
  }
  return dimensions;
}

std::vector<Dimension> dimensions_of(const Stored& result, const DepositOptions& options) {
  std::vector<Dimension> dimensions;
  for (std::size_t axis = 0; axis < options.axes.size(); ++axis) {
    const GridAxis& grid = options.axes[axis];
    dimensions.push_back(labelled_dimension(result, axis, kAxisNames.at(axis), [&](i64 point) {
      return grid.lower + (static_cast<double>(point) + offset_of(options.centering)) * spacing_of(grid);
    }));
  }
  return dimensions;
}

/// A dataset with fewer axes has the first dimensions.
void attach(hid_t dataset, const std::vector<Dimension>& dimensions) {
  for (unsigned axis = 0, rank = static_cast<unsigned>(hdf5::shape_of(dataset).size()); axis < rank; ++axis)
    check(H5DSattach_scale(dataset, dimensions[axis].scale, axis));
}

/// The numbers of the steps, and their times as a second coordinate.
Dimension step_dimension(const Stored& result) {
  std::vector<double> times(result.series.size());
  std::ranges::transform(result.series, times.begin(), &Moment::seconds);
  Dimension steps{hdf5::write_all(result.group, "step", step_numbers(result.series)), "step"};
  check(H5DSset_scale(steps.scale, "step"));
  const auto unknown = std::ranges::count_if(times, [](double time) { return std::isnan(time); });
  if (unknown == std::ssize(times)) return steps;
  const Handle time = hdf5::write_all(result.group, "time", times);
  attach(time, {steps});
  if (std::ranges::all_of(result.series, &Moment::is_iteration)) write_attribute(time, "units", "s");
  write_attribute(result.values, "coordinates", "time");
  if (unknown == 0) steps.axis = "time";
  return steps;
}

void add_nxdata(const Stored& result, const std::vector<Dimension>& dimensions) {
  std::vector<std::string> axes;
  for (const Dimension& dimension : dimensions) {
    if (dimension.axis != ".") write_attribute(result.group, dimension.axis + "_indices", std::ssize(axes));
    axes.push_back(dimension.axis);
  }
  write_attribute(result.group, "NX_class", "NXdata");
  write_attribute(result.group, "signal", "values");
  write_attribute(result.group, "axes", axes);
}

}  // namespace

void write_caption(hid_t object, const Caption& caption, hdf5::Length length) {
  if (!caption.label.empty()) write_attribute(object, "long_name", caption.label, length);
  if (!caption.unit.empty()) write_attribute(object, "units", caption.unit, length);
}

void add_dimensions(const Stored& result) {
  std::vector<Dimension> dimensions =
      std::visit([&](const auto& options) { return dimensions_of(result, options); }, result.workload);
  const bool has_quantiles = has_quantile_axis(result.workload);
  if (dimensions.size() + (has_quantiles ? 1 : 0) < result.shape.size())
    dimensions.push_back(bare_dimension(result.group, "component", result.shape[dimensions.size()]));
  if (has_quantiles) {
    dimensions.push_back(
        {hdf5::write_all(result.group, "q", fractions_of(std::get<HistogramOptions>(result.workload))), "q"});
    check(H5DSset_scale(dimensions.back().scale, "q"));
  }
  if (!result.series.empty()) dimensions.insert(dimensions.begin(), step_dimension(result));
  write_caption(result.values, caption_of(result.spec));
  attach(result.values, dimensions);
  add_nxdata(result, dimensions);
  for (const char* name : {"sum_weights_squared", "counts"}) {
    if (hdf5::exists(result.group, name)) attach(hdf5::open(result.group, name), dimensions);
  }
  if (hdf5::exists(result.group, "previous")) {
    const Handle previous = hdf5::open(result.group, "previous");
    dimensions[0] = bare_dimension(result.group, "row", hdf5::shape_of(previous)[0]);
    attach(previous, dimensions);
  }
}

}  // namespace scatter::output
