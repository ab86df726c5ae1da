// Limits on a column's values, as the least and greatest that pass. Each is the bits of an int64, a uint64
// or a float64, whichever holds the column's type.
#pragma once

#include <array>
#include <scatter/options.hpp>

#include "core/numbers.hpp"

namespace scatter {

using Bounds = std::array<u64, 2>;

Bounds bounds_of(const Cut& cut, Type column);

/// The integers of a column that the integer type `target` can hold.
Bounds bounds_of(Type target, Type column);

}  // namespace scatter
