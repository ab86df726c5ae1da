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

void save_pieces(const Layout& layout, bool trim_zeros, const PlaneReader& read, const PieceSink& sink) {
  std::vector<i64> words;
  const auto is_kept = [=](i64 word) { return word != 0 || !trim_zeros; };
  for (i64 first = 0; first < layout.slots; first += kPieceWords) {
    words.resize(static_cast<std::size_t>(std::min(kPieceWords, layout.slots - first)));
    for (int c = 0; c < layout.channels; ++c) {
      read(c, first, words, [&](i64 exponent) {
        const auto begin = std::find_if(words.begin(), words.end(), is_kept);
        const auto end = std::find_if(words.rbegin(), words.rend(), is_kept).base();
        if (begin < end)
          sink({.channel = c, .first = first + (begin - words.begin()), .exponent = exponent, .words = {begin, end}});
      });
    }
  }
}

void throw_overflow(Type type) {
  throw Error("a result does not fit " + name_of(type) + "; choose a dtype that holds it, such as float64");
}

}  // namespace scatter
