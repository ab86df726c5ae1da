// A histogram in the HDF5 layout of UHI, which boost-histogram and hist read.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <scatter/accumulator.hpp>

#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "output/views.hpp"

namespace scatter::output {
namespace {

using hdf5::Handle;
using hdf5::Shape;
using hdf5::write_attribute;

void add_metadata(hid_t group, const Caption& caption) {
  if (caption.label.empty() && caption.unit.empty()) return;
  const Handle metadata = hdf5::create_group(group, "metadata");
  write_attribute(metadata, "label", title_of(caption));
  if (!caption.unit.empty()) write_attribute(metadata, "unit", caption.unit);
}

void mark_as_categories(hid_t group) {
  write_attribute(group, "type", "category_int");
  hdf5::write_flag(group, "flow", false);
}

void add_axis(const Stored& histogram, std::size_t which, hid_t group) {
  const auto& options = std::get<HistogramOptions>(histogram.workload);
  const Axis& axis = options.axes[which];
  add_metadata(group, caption_of(histogram.spec, which));
  if (axis.categories) {
    mark_as_categories(group);
    create_alias(group, "categories", hdf5::open(histogram.group, bins_name(axis, which)));
    return;
  }
  if (axis.edges.empty() && axis.scale == Scale::linear) {
    write_attribute(group, "type", "regular");
    write_attribute(group, "lower", axis.range[0]);
    write_attribute(group, "upper", axis.range[1]);
    write_attribute(group, "bins", axis.bins);
  } else {
    write_attribute(group, "type", "variable");
    create_alias(group, "edges", hdf5::open(histogram.group, bins_name(axis, which)));
  }
  hdf5::write_flag(group, "underflow", options.flow);
  hdf5::write_flag(group, "overflow", options.flow);
  hdf5::write_flag(group, "circular", false);
}

void add_numbered_axis(hid_t group, const std::vector<i64>& numbers, const std::string& label) {
  mark_as_categories(group);
  hdf5::write_all(group, "categories", numbers);
  add_metadata(group, {label});
}

/// An axis of components or of quantiles, numbered from 0.
void add_last_axis(const Stored& histogram, std::size_t which, hid_t group) {
  std::vector<i64> numbers(static_cast<std::size_t>(histogram.shape[which]));
  std::iota(numbers.begin(), numbers.end(), 0);
  const bool is_q = has_quantile_axis(histogram.workload) && which + 1 == histogram.shape.size();
  add_numbered_axis(
      group, numbers,
      is_q ? fmt::format("q = {}", fmt::join(fractions_of(std::get<HistogramOptions>(histogram.workload)), ", "))
           : "component");
}

/// `array` inside its flow bins.
void add_padded(const Stored& histogram, const std::string& array, hid_t storage, const std::string& name) {
  const std::size_t rank = histogram.shape.size();
  const Shape origin(rank, 0);
  Shape padded = histogram.shape;
  for (i64& extent : padded) extent += 2;

  const i64 steps = std::ssize(histogram.series);
  const auto in_all_steps = [&](const Shape& start, const Shape& count) {
    return Block{histogram.with_steps(0, start), histogram.with_steps(steps, count)};
  };
  std::vector<Mapping> mappings{{hdf5::open(histogram.group, array), in_all_steps(origin, histogram.shape),
                                 in_all_steps(Shape(rank, 1), histogram.shape)}};
  for (std::size_t face = 0; face < 2 * rank; ++face) {
    const std::size_t axis = face / 2;
    const Shape count = face_shape(histogram.shape, face);
    Shape start(axis, 1);
    start.resize(rank);
    start[axis] = face % 2 == 0 ? 0 : padded[axis] - 1;
    mappings.push_back(
        {hdf5::open(histogram.group, face_path(array, face)), in_all_steps(origin, count), in_all_steps(start, count)});
  }
  create_virtual(storage, name, histogram.with_steps(steps, padded), mappings);
}

}  // namespace

Shape face_shape(Shape bins, std::size_t face) {
  bins.at(face / 2) = 1;
  for (std::size_t axis = face / 2 + 1; axis < bins.size(); ++axis) bins[axis] += 2;
  return bins;
}

void add_uhi(const Stored& histogram) {
  const auto& options = std::get<HistogramOptions>(histogram.workload);
  const Handle group = hdf5::create_group(histogram.file, "uhi/" + histogram.spec.name);
  write_attribute(group, "uhi_schema", 1);
  add_metadata(group, caption_of(histogram.spec));

  const std::size_t step_axes = histogram.series.empty() ? 0 : 1;
  std::vector<hobj_ref_t> references(step_axes + histogram.shape.size());
  for (std::size_t axis = 0; axis < references.size(); ++axis) {
    const std::string path = fmt::format("ref_axes/axis_{}", axis);
    if (axis < step_axes)
      add_numbered_axis(hdf5::create_group(group, path), step_numbers(histogram.series), "step");
    else if (axis - step_axes < options.axes.size())
      add_axis(histogram, axis - step_axes, hdf5::create_group(group, path));
    else
      add_last_axis(histogram, axis - step_axes, hdf5::create_group(group, path));
    hdf5::check(H5Rcreate(&references[axis], group, path.c_str(), H5R_OBJECT, -1));
  }
  const i64 axes = std::ssize(references);
  hdf5::write_rows(hdf5::create_dataset(group, "axes", H5T_STD_REF_OBJ, {axes}), H5T_STD_REF_OBJ, 0, axes,
                   references.data());

  const Handle storage = hdf5::create_group(group, "storage");
  const auto add_array = [&](const std::string& array, const std::string& name) {
    if (options.flow) return add_padded(histogram, array, storage, name);
    create_alias(storage, name, hdf5::open(histogram.group, array));
  };
  add_array("values", "values");
  if (options.statistic || options.normalize != Normalize::none) {
    write_attribute(storage, "type", is_float(dtype_of(histogram.workload)) ? "double" : "int");
  } else {
    write_attribute(storage, "type", options.weighted ? "weighted" : "int");
    if (options.weighted) add_array("sum_weights_squared", "variances");
  }
}

}  // namespace scatter::output
