// `mean`: the sum over the weight.
#include "workloads/statistic.hpp"

namespace scatter {
namespace {

void plan_mean(const HistogramOptions& options, Strategy strategy, Plan& plan) {
  kSum.plan(options, strategy, plan);
  plan.stages.back().recipe.layout.append(Term::weight);
}

Array means(const HistogramOptions& /*options*/, const Finishing& finishing) {
  Array values = finishing.values_in(0, 0);
  divide_by_weights(finishing.context, values, finishing.field(0, 1));
  return values;
}

}  // namespace

const StatisticEntry kMean{plan_mean, means};

}  // namespace scatter
