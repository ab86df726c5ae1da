// The rows of one call, as kernels see them.
#pragma once

#include "mapping/filter.hpp"

namespace scatter {

struct Batch {
  i64 rows = 0;
  /// The index, the coordinates or the positions, which a map turns into places.
  Column keys[kMaxAxes] = {};
  int key_count = 0;
  Payload payload{};
  Filter filter{};
  Tally tally{};
  /// The rows of earlier calls.
  i64 rows_before = 0;

  /// Calls `visit` on each column that is an array.
  template <class Visit>
  void for_each_array(const Visit& visit) {
    const auto if_array = [&](Column& column) {
      if (column.is_array()) visit(column);
    };
    for (int k = 0; k < key_count; ++k) if_array(keys[k]);
    for (Column* column : {&payload.weights, &payload.values, &payload.operand, &filter.missing}) if_array(*column);
    for (int k = 0; k < filter.cut_count; ++k) if_array(filter.cuts[k]);
  }

  [[nodiscard]] Batch slice(i64 first, i64 count) const {
    Batch part = *this;
    part.rows = count;
    part.for_each_array([&](Column& column) { column = column.slice(first, count); });
    part.tally.first_row += first;
    return part;
  }

  /// At most `count` rows, spread evenly through these. They are not counted again.
  [[nodiscard]] Batch sample(i64 count) const {
    Batch few = *this;
    few.rows = lesser(rows, count);
    few.for_each_array([&](Column& column) { column.row_stride *= greater<i64>(rows / count, 1); });
    few.tally.words = nullptr;
    return few;
  }

  [[nodiscard]] Batch unfiltered() const {
    Batch all = *this;
    all.filter = {};
    return all;
  }

  /// Leaves in `mask` the rows of a strip that pass the filter.
  SCATTER_INLINE void select(const Strip& strip, RowMask& mask) const {
    apply_filter(filter, payload, tally, strip, mask);
  }
};

}  // namespace scatter
