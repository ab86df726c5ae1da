#include "arithmetic/ops.hpp"

#include <array>

namespace scatter {

OpTraits traits_of(Op op) {
#define SCATTER_TRAITS(enumerator, spelling, Definition) op::Definition::traits,
  static constexpr std::array kTable{SCATTER_OPS(SCATTER_TRAITS)};
#undef SCATTER_TRAITS
  return kTable.at(static_cast<std::size_t>(op));
}

}  // namespace scatter
