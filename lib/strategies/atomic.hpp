// Updates that go straight to the output.
#pragma once

#include "strategies/engine.hpp"

namespace scatter {

/// Applies the rows to `cells`, which have the recipe's type and layout. `previous` may be null.
void add_atomically(const Context& context, const Recipe& recipe, const Batch& rows, bool by_cas, std::byte* cells,
                    std::byte* previous);

}  // namespace scatter
