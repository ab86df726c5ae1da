#include "strategies/engine.hpp"

#include <array>

#include "arithmetic/ops.hpp"
#include "core/names.hpp"

namespace scatter {

const StrategyEntry& entry_of(Strategy strategy) {
#define SCATTER_ADDRESS(enumerator, spelling, definition) &(definition),
  constexpr std::array kTable{SCATTER_STRATEGIES(SCATTER_ADDRESS)};
#undef SCATTER_ADDRESS
  return *kTable.at(static_cast<std::size_t>(strategy));
}

std::string obstacle_to_partial_results(const Recipe& recipe) {
  if (recipe.previous) return "it combines partial results, so no row sees a previous value";
  if (!traits_of(recipe.op).commutes) return "it combines partial results, and '" + name_of(recipe.op) + "' has none";
  return {};
}

void throw_overflow(Type type) {
  throw Error("a result does not fit " + name_of(type) + "; choose a dtype that holds it, such as float64");
}

}  // namespace scatter
