// `exact`: integer limbs for sums, and row order for everything else.
#include "strategies/exact/sums.hpp"

namespace scatter {
namespace {

const StrategyEntry& engine_for(const Schedule& schedule, const Recipe& recipe) {
  if constexpr (!kOnGpu) {
    if (!schedule.on_device()) return recipe.is_sum() ? kCpuSums : kCpuUpdates;
  }
  if (recipe.is_sum()) return kDeviceSums;
  // Atomics serve the ops that give the same bits in any order, and a sort the others.
  return ignores_order(recipe.op, recipe.type) && !recipe.previous ? kAtomic : kSort;
}

std::unique_ptr<Engine> make(const Context& context, const Recipe& recipe) {
  return engine_for(context, recipe).make(context, recipe);
}

i64 extra_bytes(const Schedule& schedule, const Recipe& recipe, const Demand& demand) {
  return engine_for(schedule, recipe).extra_bytes(schedule, recipe, demand);
}

}  // namespace

const StrategyEntry kExact{make, no_obstacle, extra_bytes};

}  // namespace scatter
