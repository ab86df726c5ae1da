#include "report/subject.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/names.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "job/number_text.hpp"
#include "output/views.hpp"

namespace scatter::report {
namespace {

std::string label_of(const ColumnSpec& column) { return column.constant ? number_text(*column.constant) : column.text; }

double edge_around_whole(i64 cell) { return static_cast<double>(cell) - 0.5; }

/// The file has the units, and the names of axes, that the input stated.
std::string axis_title(hid_t coordinates, const ResultSpec& spec, std::size_t axis) {
  const Caption caption = caption_of(spec, axis);
  return output::title_of({hdf5::find_string(coordinates, "long_name").value_or(caption.label),
                           hdf5::find_string(coordinates, "units").value_or(caption.unit)});
}

/// By time, else by number, else by position: the first of these that rises from step to step.
SubjectAxis step_axis(hid_t group) {
  for (const char* name : {"time", "step"}) {
    if (!hdf5::exists(group, name)) continue;
    const std::vector<double> at = hdf5::read_all<double>(hdf5::open(group, name));
    if (at.size() < 2 ||
        std::ranges::adjacent_find(at, [](double a, double b) { return !std::isfinite(b - a) || a >= b; }) != at.end())
      continue;
    std::vector<double> edges{at[0] - (at[1] - at[0]) / 2};
    for (std::size_t k = 1; k < at.size(); ++k) edges.push_back(std::midpoint(at[k - 1], at[k]));
    edges.push_back(2 * at.back() - edges.back());
    return {output::title_of({name, hdf5::find_string(hdf5::open(group, name), "units").value_or("")}),
            [edges](i64 step) { return edges.at(static_cast<std::size_t>(step)); }, false, name == std::string("step")};
  }
  return {"position among the steps", edge_around_whole, false, true};
}

Subject subject_of_kind(hid_t /*group*/, const ResultSpec& spec, const ScatterSpec& scatter) {
  return {.axes = {{.title = label_of(spec.keys.at(0)), .edge = edge_around_whole, .whole = true}},
          .quantity = (scatter.op == Op::add ? "sum" : name_of(scatter.op)) + " of " + label_of(spec.values),
          .zero_is_empty = scatter.op == Op::add && !spec.initial.present()};
}

/// The roots of the squared weights, divided as the values were.
std::vector<double> errors_of(hid_t group, bool is_density) {
  const hdf5::Handle squares = hdf5::open(group, "sum_weights_squared");
  const hdf5::Shape shape = hdf5::shape_of(squares);
  if (shape.size() != 1 || shape[0] > kMostSteps || (is_density && !hdf5::has_attribute(group, "weight_kept")))
    return {};
  std::vector<double> errors = hdf5::read_all<double>(squares);
  const std::vector<double> edges =
      hdf5::exists(group, "edges_0") ? hdf5::read_all<double>(hdf5::open(group, "edges_0")) : std::vector<double>();
  const double total = is_density ? std::abs(hdf5::read_number(group, "weight_kept").as<double>()) : 0;
  for (std::size_t bin = 0; bin < errors.size(); ++bin)
    errors[bin] =
        std::sqrt(errors[bin]) / (is_density ? (edges.empty() ? 1 : edges.at(bin + 1) - edges[bin]) * total : 1);
  return errors;
}

SubjectAxis category_axis(hid_t group, const ResultSpec& spec, std::size_t axis) {
  const hdf5::Handle ids = hdf5::open(group, "categories_" + std::to_string(axis));
  const Type type = hdf5::lossless_type(hdf5::Handle(H5Dget_type(ids))).value_or(Type::int64);
  const auto id = [ids, type](long long bin) {
    i64 word = 0;
    hdf5::read_rows(ids, hdf5::native(type == Type::uint64 ? type : Type::int64), bin, 1, &word);
    return type == Type::uint64 ? std::to_string(static_cast<u64>(word)) : std::to_string(word);
  };
  return {.title = axis_title(ids, spec, axis), .edge = edge_around_whole, .whole = true, .category = id};
}

std::string statistic_text(const ResultSpec& spec, const HistogramSpec& histogram, Statistic statistic) {
  const std::string values = label_of(spec.values);
  if (picks_a_row(statistic)) {
    return (histogram.pick ? label_of(spec.operand) + " at" : "row of") +
           (statistic == Statistic::argmin ? " the least " : " the greatest ") + values;
  }
  const auto* q = std::get_if<double>(&histogram.q);
  return (statistic == Statistic::quantile && q != nullptr ? number_text(*q) + " " : "") + name_of(statistic) + " of " +
         values;
}

Subject subject_of_kind(hid_t group, const ResultSpec& spec, const HistogramSpec& histogram) {
  Subject subject{.quantity = hdf5::exists(group, "sum_weights_squared") ? "sum of weights" : "count"};
  if (histogram.statistic) subject.quantity = statistic_text(spec, histogram, *histogram.statistic);
  if (hdf5::exists(group, "q")) subject.q = hdf5::read_all<double>(hdf5::open(group, "q"));
  if (histogram.normalize == Normalize::density) subject.quantity = "density";
  subject.zero_is_empty = histogram.statistic.value_or(Statistic::sum) == Statistic::sum;
  subject.additive = subject.zero_is_empty && histogram.normalize == Normalize::none;
  if (!histogram.statistic && hdf5::exists(group, "sum_weights_squared"))
    subject.errors = errors_of(group, histogram.normalize == Normalize::density);
  for (std::size_t axis = 0; axis < histogram.axes.size(); ++axis) {
    if (histogram.axes[axis].is_categorical()) {
      subject.axes.push_back(category_axis(group, spec, axis));
      continue;
    }
    const hdf5::Handle edges = hdf5::open(group, "edges_" + std::to_string(axis));
    const auto edge = [edges](i64 bin) {
      double value = 0;
      hdf5::read_rows(edges, H5T_NATIVE_DOUBLE, bin, 1, &value);
      return value;
    };
    subject.axes.push_back({axis_title(edges, spec, axis), edge, histogram.axes[axis].scale == Scale::log});
  }
  return subject;
}

Subject subject_of_kind(hid_t group, const ResultSpec& spec, const DepositSpec& deposit) {
  const std::string weight = spec.weights.text.empty() ? "weight" : spec.weights.text;
  Subject subject{.quantity = weight, .to_scale = true};
  if (deposit.statistic) {
    subject.quantity = (deposit.statistic == Statistic::mean ? "mean of " : weight + " × ") + label_of(spec.values);
  }
  subject.additive = deposit.statistic != Statistic::mean && deposit.normalize == Normalize::none;

  const auto cells = hdf5::read_vector<i64>(group, "cells");
  const auto lower = hdf5::read_vector<double>(group, "lower"), upper = hdf5::read_vector<double>(group, "upper");
  if (deposit.normalize == Normalize::density)
    subject.quantity += std::array{" per length", " per area", " per volume"}.at(cells.size() - 1);
  subject.zero_is_empty =
      deposit.statistic != Statistic::mean && (deposit.normalize != Normalize::contrast || cells.size() > 1);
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
    subject.axes.push_back({axis_title(points, spec, axis), edge});
  }
  return subject;
}

}  // namespace

Subject subject_of(hid_t group, const ResultSpec& spec) {
  Subject subject = std::visit([&](const auto& kind) { return subject_of_kind(group, spec, kind); }, spec.kind);
  if (!spec.caption.label.empty()) subject.quantity = (subject.shift != 0 ? "1 + " : "") + spec.caption.label;
  subject.quantity =
      output::title_of({subject.quantity, hdf5::find_string(hdf5::open(group, "values"), "units").value_or("")});
  if (hdf5::exists(group, "step")) {
    subject.steps = hdf5::read_all<i64>(hdf5::open(group, "step"));
    subject.axes.insert(subject.axes.begin(), step_axis(group));
  }
  return subject;
}

}  // namespace scatter::report
