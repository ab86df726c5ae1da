#include "run/packing.hpp"

#include <algorithm>
#include <cstring>

#include "core/runtime.hpp"

namespace scatter {
namespace {

/// A size known to the compiler turns each memcpy into one move.
template <int kBytes>
void gather_elements(const Column source, std::span<const u32> picks, std::byte* target, i64 stride) {
  for (const u32 pick : picks) {
    const std::byte* row = source.data + pick * source.row_stride;
    for (int k = 0; k < source.components; ++k)
      std::memcpy(target + k * kBytes, row + k * source.component_stride, kBytes);
    target += stride;
  }
}

}  // namespace

std::vector<Column> columns_of(Rows rows) {
  std::vector<Column> columns;
  rows.for_each([&](const Column& column) { columns.push_back(column); });
  return columns;
}

i64 row_bytes(const Column& column) { return column.is_array() ? column.components * size_of(column.type) : 0; }

std::vector<i64> form_of(const Rows& rows) {
  std::vector<i64> form{std::ssize(rows.keys), std::ssize(rows.cuts)};
  for (const Column& column : columns_of(rows)) {
    form.insert(form.end(), {static_cast<i64>(column.type), column.components, column.is_array() ? 0 : -1,
                             static_cast<i64>(column.constant)});
  }
  return form;
}

Rows rows_of_form(std::span<const i64> form) {
  auto word = form.begin();
  Rows rows;
  rows.keys.resize(static_cast<std::size_t>(*word++));
  rows.cuts.resize(static_cast<std::size_t>(*word++));
  rows.for_each([&](Column& column) {
    column.type = static_cast<Type>(*word++);
    column.components = static_cast<int>(*word++);
    column.rows = *word++;
    column.constant = static_cast<u64>(*word++);
  });
  return rows;
}

void gather(const Column& source, std::span<const u32> picks, std::byte* target, i64 stride) {
  constexpr i64 kBlock = 16384;
  const auto copy_block = [&](i64 block) {
    const i64 first = block * kBlock;
    const auto copy = size_of(source.type) == 4 ? gather_elements<4> : gather_elements<8>;
    copy(source, picks.subspan(first, std::min(kBlock, std::ssize(picks) - first)), target + first * stride, stride);
  };
  if (std::ssize(picks) <= kBlock) return copy_block(0);
  on_host_threads(ceil_div(std::ssize(picks), kBlock), copy_block);
}

}  // namespace scatter
