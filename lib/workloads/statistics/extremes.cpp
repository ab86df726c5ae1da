// `min` and `max`, which ignore weights.
#include "workloads/statistic.hpp"

namespace scatter {
namespace {

template <Op Which>
void plan_extreme(const HistogramOptions& /*options*/, Strategy strategy, Plan& plan) {
  plan.add_stage(strategy, Which, Type::float64).layout.append(Term::value, plan.value_components).append(Term::one);
}

/// Bins that no row reached still hold the identity in `marks`.
void blank_empty_bins(const Context& context, double* values, const double* marks, i64 bins, int components) {
  for_each_index(
      context, "scatter::histogram::empty", bins, KOKKOS_LAMBDA(i64 bin) {
        for (int c = 0; c < components && marks[bin] != 1; ++c) values[bin * components + c] = quiet_nan<double>();
      });
}

Array extremes(const HistogramOptions& /*options*/, const Finishing& finishing) {
  Array values = finishing.values_in(0, 0);
  const Array marks = finishing.field(0, 1);
  blank_empty_bins(finishing.context, data_of<double>(values), data_of<double>(marks), marks.size(),
                   finishing.plan.value_components);
  return values;
}

}  // namespace

const StatisticEntry kMin{plan_extreme<Op::min>, extremes};
const StatisticEntry kMax{plan_extreme<Op::max>, extremes};

}  // namespace scatter
