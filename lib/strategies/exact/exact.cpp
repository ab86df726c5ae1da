// `exact`: integer limbs for sums, and row order for everything else.
#include "strategies/exact/cpu_sizes.hpp"

namespace scatter {
namespace {

/// On a GPU, atomics serve the ops that give the same bits in any order, and a sort the others.
const StrategyEntry& gpu_stand_in(const Recipe& recipe) {
  return ignores_order(recipe.op, recipe.type) && !recipe.previous ? kAtomic : kSort;
}

std::unique_ptr<Engine> make(const Context& context, const Recipe& recipe) {
  if constexpr (!kOnGpu) {
    if (!context.gpu_schedule)
      return recipe.is_sum() ? make_cpu_sums(context, recipe) : make_cpu_updates(context, recipe);
  }
  return recipe.is_sum() ? make_gpu_sums(context, recipe) : gpu_stand_in(recipe).make(context, recipe);
}

i64 extra_bytes(const Schedule& schedule, const Recipe& recipe, i64 rows, i64 batch) {
  if constexpr (!kOnGpu) {
    if (!schedule.gpu_schedule)
      return recipe.is_sum() ? cpu_sums_bytes(schedule, recipe, rows) : cpu_updates_bytes(schedule, recipe, batch);
  }
  return recipe.is_sum() ? gpu_sums_bytes(recipe, batch)
                         : gpu_stand_in(recipe).extra_bytes(schedule, recipe, rows, batch);
}

}  // namespace

const StrategyEntry kExact{make, no_obstacle, extra_bytes};

}  // namespace scatter
