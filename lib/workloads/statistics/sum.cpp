// `sum`: of each value times its weight.
#include "workloads/statistic.hpp"

namespace scatter {
namespace {

void plan_sum(const HistogramOptions& options, Strategy strategy, Plan& plan) {
  plan.add_stage(strategy, Op::add, Type::float64).layout.append(summed_term(options), plan.value_components);
}

Array sums(const HistogramOptions& /*options*/, const Finishing& finishing) { return finishing.values_in(0, 0); }

}  // namespace

const StatisticEntry kSum{plan_sum, sums};

}  // namespace scatter
