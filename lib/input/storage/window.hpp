// The part of a dataset that a job reads, seen as rows.
#pragma once

#include "input/storage/box.hpp"

namespace scatter::input {

struct Window {
  /// Whole along the row axes.
  Box box{};
  /// The axes that number the rows, the slowest first.
  std::vector<std::size_t> row_axes{};

  [[nodiscard]] bool is_row_axis(std::size_t axis) const;
  [[nodiscard]] i64 rows() const;
  [[nodiscard]] i64 elements_per_row() const;

  /// The numbers of the first and the last row that a part of `box` holds.
  [[nodiscard]] i64 first_row(const Box& part) const;
  [[nodiscard]] i64 last_row(const Box& part) const;

  /// The largest box that begins with row `first` and holds only that row and the next, `most` at most.
  [[nodiscard]] Box box_of_rows(i64 first, i64 most) const;
};

}  // namespace scatter::input
