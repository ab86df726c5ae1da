// How users spell each choice, in the order of its enum.
#pragma once

#include <array>
#include <scatter/options.hpp>
#include <string>
#include <vector>

namespace scatter {

constexpr auto names(Type) { return std::array{"int32", "int64", "uint32", "uint64", "float32", "float64"}; }
#define SCATTER_SPELLING(enumerator, spelling, definition) spelling,
constexpr auto names(Strategy) { return std::array{SCATTER_STRATEGIES(SCATTER_SPELLING)}; }
constexpr auto names(Op) { return std::array{SCATTER_OPS(SCATTER_SPELLING)}; }
constexpr auto names(Shape) { return std::array{SCATTER_SHAPES(SCATTER_SPELLING)}; }
constexpr auto names(Statistic) { return std::array{SCATTER_STATISTICS(SCATTER_SPELLING)}; }
#undef SCATTER_SPELLING
constexpr auto names(OutOfRange) { return std::array{"error", "drop", "wrap"}; }
constexpr auto names(Nan) { return std::array{"propagate", "skip"}; }
constexpr auto names(Scale) { return std::array{"linear", "log"}; }
constexpr auto names(Normalize) { return std::array{"none", "density", "contrast"}; }
constexpr auto names(Boundary) { return std::array{"periodic", "open", "reflect"}; }
constexpr auto names(Centering) { return std::array{"cell", "node"}; }

template <class Choice>
std::vector<Choice> all_choices() {
  std::vector<Choice> all(names(Choice{}).size());
  for (std::size_t k = 0; k < all.size(); ++k) all[k] = static_cast<Choice>(k);
  return all;
}

template <class Choice>
std::string name_of(Choice choice) {
  return names(choice).at(static_cast<std::size_t>(choice));
}

}  // namespace scatter
