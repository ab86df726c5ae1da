// Copies of chosen rows, for another rank or for a shuffle. All in host memory.
#pragma once

#include <scatter/column.hpp>
#include <span>
#include <vector>

#include "core/numbers.hpp"

namespace scatter {

/// The columns of a batch, in the order of `Rows::for_each`.
std::vector<Column> columns_of(Rows rows);

/// The bytes of one row; 0 for a constant.
i64 row_bytes(const Column& column);

/// The types, widths and constants of a batch's columns. Batches of equal form can be joined.
std::vector<i64> form_of(const Rows& rows);

/// A batch of that form whose arrays have no rows yet.
Rows rows_of_form(std::span<const i64> form);

/// Copies the rows `picks` of an array, each to `stride` bytes after the one before. Uses the host's threads.
void gather(const Column& source, std::span<const u32> picks, std::byte* target, i64 stride);

}  // namespace scatter
