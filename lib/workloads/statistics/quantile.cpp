// `median` and `quantile`.
#include "core/names.hpp"
#include "strategies/quantiles/quantiles.hpp"
#include "workloads/statistic.hpp"

namespace scatter {
namespace {

void plan_quantiles(const HistogramOptions& options, Strategy strategy, Plan& plan) {
  require(strategy == Strategy::exact || strategy == Strategy::sort, "strategy",
          name_of(strategy) + " cannot do this: it combines values as they come, and a quantile needs them all");
  Quantiles what{.q = {0.5},
                 .is_median = options.statistic == Statistic::median,
                 .weighted = options.weighted,
                 .sorts = strategy == Strategy::sort,
                 .components = plan.value_components};
  if (!what.is_median) what.q = fractions_of(options);
  if (!what.is_median && std::holds_alternative<std::vector<double>>(options.q))
    plan.shape.push_back(std::ssize(what.q));
  require(std::ranges::all_of(what.q, [](double q) { return q >= 0 && q <= 1; }), "q",
          "must be from 0 to 1, such as 0.16 for the 16th percentile");
  const i64 per_slot = std::ssize(what.q) * what.components;
  require(per_slot >= 1 && per_slot <= kMaxComponents, "q",
          "must give each bin 1 to " + std::to_string(kMaxComponents) + " numbers, over all components");
  require(plan.range.all_slots <= Quantiles::kMostCells / per_slot, "axes", "may give at most 2^30 quantiles");

  plan.add_stage(strategy, Op::assign, Type::float64)
      .layout.append(Term::value, static_cast<int>(per_slot))
      .append(Term::one);
  plan.stages.back().make = [what](const Context& context, const Recipe& recipe) {
    return make_quantiles(context, recipe, what);
  };
  plan.stages.back().extra_bytes = [what](const Schedule& schedule, const Recipe& recipe, const Demand& demand) {
    return bytes_for_quantiles(schedule, recipe, what, demand);
  };
  plan.counts = {0, 1};
  plan.keeps_values = true;
}

Array quantiles(const HistogramOptions& /*options*/, const Finishing& finishing) { return finishing.values_in(0, 0); }

}  // namespace

const StatisticEntry kMedian{plan_quantiles, quantiles};
const StatisticEntry kQuantile{plan_quantiles, quantiles};

}  // namespace scatter
