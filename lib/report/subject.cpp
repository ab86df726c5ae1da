#include "report/subject.hpp"

#include "core/names.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "job/number_text.hpp"
#include "output/views.hpp"

namespace scatter::report {
namespace {

std::string label_of(const ColumnSpec& column) { return column.constant ? number_text(*column.constant) : column.path; }

Subject subject_of_kind(hid_t /*group*/, const ResultSpec& spec, const ScatterSpec& scatter) {
  const auto edge = [](i64 slot) { return static_cast<double>(slot) - 0.5; };
  return {.axes = {{.title = label_of(spec.keys.at(0)), .edge = edge, .whole = true}},
          .quantity = (scatter.op == Op::add ? "sum" : name_of(scatter.op)) + " of " + label_of(spec.values)};
}

Subject subject_of_kind(hid_t group, const ResultSpec& spec, const HistogramSpec& histogram) {
  Subject subject{.quantity = hdf5::exists(group, "sum_weights_squared") ? "sum of weights" : "count"};
  if (histogram.statistic) subject.quantity = name_of(*histogram.statistic) + " of " + label_of(spec.values);
  if (histogram.normalize == Normalize::density) subject.quantity = "density";
  subject.additive =
      histogram.statistic.value_or(Statistic::sum) == Statistic::sum && histogram.normalize == Normalize::none;
  for (std::size_t axis = 0; axis < histogram.axes.size(); ++axis) {
    const auto edge = [edges = hdf5::open(group, "edges_" + std::to_string(axis))](i64 bin) {
      double value = 0;
      hdf5::read_rows(edges, H5T_NATIVE_DOUBLE, bin, 1, &value);
      return value;
    };
    subject.axes.push_back({output::axis_label(spec, axis), edge, histogram.axes[axis].scale == Scale::log});
  }
  return subject;
}

Subject subject_of_kind(hid_t group, const ResultSpec& spec, const DepositSpec& deposit) {
  const std::string weight = spec.weights.path.empty() ? "weight" : spec.weights.path;
  Subject subject{.quantity = weight, .to_scale = true};
  if (deposit.statistic) {
    subject.quantity = (deposit.statistic == Statistic::mean ? "mean of " : weight + " × ") + label_of(spec.values);
  }
  if (deposit.normalize == Normalize::density) subject.quantity += " per volume";
  subject.additive = deposit.statistic != Statistic::mean && deposit.normalize == Normalize::none;

  const auto cells = hdf5::read_vector<i64>(group, "cells");
  const auto lower = hdf5::read_vector<double>(group, "lower"), upper = hdf5::read_vector<double>(group, "upper");
  if (deposit.normalize == Normalize::contrast) {
    subject.shift = cells.size() > 1 ? 1 : 0;
    subject.quantity = cells.size() > 1 ? "1 + contrast" : "contrast";
  }
  for (std::size_t axis = 0; axis < cells.size(); ++axis) {
    const GridAxis grid{cells[axis], lower.at(axis), upper.at(axis)};
    const double offset = output::offset_of(deposit.centering) - 0.5;
    const auto edge = [=](i64 point) {
      return grid.lower + (static_cast<double>(point) + offset) * output::spacing_of(grid);
    };
    const hdf5::Handle points = hdf5::open(group, output::kAxisNames.at(axis));
    subject.axes.push_back({hdf5::find_string(points, "long_name").value_or(output::axis_label(spec, axis)), edge});
  }
  return subject;
}

}  // namespace

Subject subject_of(hid_t group, const ResultSpec& spec) {
  return std::visit([&](const auto& kind) { return subject_of_kind(group, spec, kind); }, spec.kind);
}

}  // namespace scatter::report
