// `argmin` and `argmax`, with or without a pick.
#include "strategies/extreme_row.hpp"

#include "arithmetic/order.hpp"
#include "core/names.hpp"
#include "workloads/statistic.hpp"

namespace scatter {
namespace {

ExtremeRow extreme_row_of(const HistogramOptions& options) {
  const Pick pick = options.pick.value_or(Pick{.floats = false});
  return {options.statistic == Statistic::argmax, pick.floats, std::max(options.components, 1),
          std::max(pick.components, 1)};
}

void plan_extreme_row(const HistogramOptions& options, Strategy strategy, Plan& plan) {
  require(strategy == Strategy::exact || strategy == Strategy::atomic || strategy == Strategy::cas_loop, "strategy",
          name_of(strategy) + " cannot do this: it combines single numbers, but a value must stay with its row");
  if (const int components = options.pick ? options.pick->components : 0; components != 0) {
    require(components > 0 && components <= kMaxComponents, "pick",
            "may have at most " + std::to_string(kMaxComponents) + " components");
    require(options.components == 0, "pick", "can be a vector only if `values` is not");
    plan.shape.push_back(components);
  }
  const ExtremeRow what = extreme_row_of(options);
  plan.dtype = what.picks_floats ? Type::float64 : Type::int64;
  plan.pick_components = what.pick_components;
  plan.takes_operand = options.pick.has_value();
  plan.copies_result = true;
  plan.add_stage(strategy, Op::min, Type::int64).layout.append(Term::value, what.value_components * what.words());
  plan.stages.back().make = [what, strategy](const Context& context, const Recipe& recipe) {
    return make_extreme_row(context, recipe, what, strategy == Strategy::cas_loop);
  };
  plan.stages.back().extra_bytes = [](const Schedule& schedule, const Recipe& recipe, const Demand&) {
    return bytes_for_extreme_row(schedule, recipe);
  };
}

void copy_picks(const Context& context, ExtremeRow what, const i64* tuples, i64 count, i64* picks) {
  for_each_index(
      context, "scatter::histogram::picks", count, KOKKOS_LAMBDA(i64 i) {
        const i64* const tuple = tuples + i * what.words();
        const bool is_empty = tuple[0] == ExtremeRow::kNone;
        for (int c = 0; c < what.pick_components; ++c) {
          const i64 word = tuple[ExtremeRow::kKeyWords + c];
          picks[i * what.pick_components + c] =
              what.picks_floats ? reordered(is_empty ? kNanKey : word) : (is_empty ? -1 : word);
        }
      });
}

Array picks(const HistogramOptions& options, const Finishing& finishing) {
  const Array tuples = finishing.field(0, 0);
  Array values = finishing.values_in(0, 0);
  values.type = is_float(finishing.plan.dtype) ? Type::float64 : Type::int64;
  values = allocate_like(finishing.context, values);
  copy_picks(finishing.context, extreme_row_of(options), data_of<i64>(tuples),
             tuples.size() * finishing.plan.value_components, data_of<i64>(values));
  return values;
}

}  // namespace

const StatisticEntry kArgmin{plan_extreme_row, picks};
const StatisticEntry kArgmax{plan_extreme_row, picks};

}  // namespace scatter
