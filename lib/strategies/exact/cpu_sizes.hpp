// How large the tiles and rounds of exact sums are on a CPU.
#pragma once

#include "strategies/exact/sums.hpp"

namespace scatter {

/// Stands for any number of rows, and leaves room to multiply.
inline constexpr i64 kManyRows = i64{1} << 44;

/// The fastest tiles that `available` bytes allow.
Tiling cpu_tiling(const Schedule& schedule, const Recipe& recipe, i64 available);

/// The least that ordinary values need besides the output.
i64 cpu_sums_bytes(const Schedule& schedule, const Recipe& recipe, i64 rows);

/// The fewest rows that go to buckets between two looks at the memory.
i64 rows_per_round(int workers, i64 record_bytes);

}  // namespace scatter
