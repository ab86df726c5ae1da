// `variance`, and `std`, which is its root.
#include "workloads/statistic.hpp"

namespace scatter {
namespace {

void plan_variance(const HistogramOptions& /*options*/, Strategy strategy, Plan& plan) {
  const int components = plan.value_components;
  if (strategy != Strategy::exact) {
    // Float sums of squares cancel unless they are taken about a value of the bin, here its first.
    plan.pivots = true;
    plan.add_stage(Strategy::exact, Op::cas, Type::float64).layout.append(Term::pivot, components);
  }
  Layout& sums = plan.add_stage(strategy, Op::add, Type::float64).layout;
  sums.append(Term::weight).append(Term::first_moment, components).append(Term::second_moment, components);
}

/// From sums about pivots; `second` becomes the variance.
void variance_from_offsets(const Context& context, const double* weights, const double* first, double* second,
                           i64 count, int components) {
  for_each_index(
      context, "scatter::histogram::variance", count, KOKKOS_LAMBDA(i64 i) {
        const double weight = weights[i / components], mean = first[i] / weight;
        second[i] = weight != 0 ? second[i] / weight - mean * mean : quiet_nan<double>();
      });
}

/// Exact sums have put the variance in place of the second moment.
Array variances(const HistogramOptions& /*options*/, const Finishing& finishing) {
  const std::size_t stage = finishing.plan.main_stage();
  Array values = finishing.values_in(stage, 2);
  if (finishing.plan.pivots) {
    variance_from_offsets(finishing.context, data_of<double>(finishing.field(stage, 0)),
                          data_of<double>(finishing.field(stage, 1)), data_of<double>(values), values.size(),
                          finishing.plan.value_components);
  }
  return values;
}

/// An inexact variance can round to just below zero.
void take_roots(const Context& context, double* values, i64 count, bool is_exact) {
  for_each_index(
      context, "scatter::histogram::std", count,
      KOKKOS_LAMBDA(i64 i) { values[i] = canonical(std::sqrt(values[i] < 0 && !is_exact ? 0.0 : values[i])); });
}

Array deviations(const HistogramOptions& options, const Finishing& finishing) {
  Array values = variances(options, finishing);
  take_roots(finishing.context, data_of<double>(values), values.size(), !finishing.plan.pivots);
  return values;
}

}  // namespace

const StatisticEntry kVariance{plan_variance, variances};
const StatisticEntry kStd{plan_variance, deviations};

}  // namespace scatter
