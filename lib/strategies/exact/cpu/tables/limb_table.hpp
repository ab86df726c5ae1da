// The limbs that ordinary terms reach, side by side for each cell, so that a row is one vector addition
// to one cache line. A table belongs to one worker, and stands in front of the planes.
#pragma once

#include "strategies/exact/cpu/tables/table_kernels.hpp"
#include "strategies/exact/cpu/tiles/store.hpp"

namespace scatter {

class alignas(128) LimbTable {
 public:
  /// Takes a word that has grown too large for the table.
  using Spill = std::function<void(i64 cell, int channel, int plane, i64 amount)>;

  /// The words, with room to align them; the marks; and two strips of each term.
  static i64 bytes_for(const TableShape& shape, i64 cells) {
    return 8 * (cells + kSpareCells) * shape.width() + (cells + kSpareCells) * shape.terms() + 128 +
           2 * shape.terms() * i64{sizeof(StripArray<double>)};
  }

  /// Makes room, outside any kernel. `shape` must outlive the table's use.
  void open(const Context& context, const TableShape& shape, i64 cells);

  /// Adds a strip up to the first block with a row that does not fit, and returns how many rows that was.
  /// Cells down to -kSpareCells are for rows that take no part. `coming` lists the cells of `n` later rows.
  int add(const Payload& payload, i64 first, int n, const i64* cell, const i64* coming, const Lookahead& ahead,
          const Spill& spill);

  /// Adds `count` cells from `first` on to the start of a tile's planes.
  void copy_to(const PlaneWriter& writer, i64 first, i64 count, TileSums& sums) const;

  /// Forgets all sums, and keeps the memory.
  void clear() { filled_ = has_marks_ = false; }
  [[nodiscard]] bool empty() const { return !filled_; }

 private:
  /// The terms of a strip, row after row.
  const double* interleaved_terms(const Payload& payload, i64 first, int n);
  /// The same, with zeros for terms that are not finite, which are marked, and for the rows that take no part.
  const double* cleaned_terms(const Payload& payload, i64 first, int n, const i64* cell);
  TableProgress add_all_rows(const Payload& payload, i64 first, const TableStrip& strip);
  void mark(i64 at, double term);
  void copy_marks_to(const PlaneWriter& writer, i64 first, i64 count, TileSums& sums) const;
  void spill_full_words(const i64* cell, int n, const Spill& spill);

  const TableShape* shape_ = nullptr;
  Buffer memory_;
  i64* words_ = nullptr;
  /// For each cell and term: 1 if it has met +inf, plus 2 for -inf. NaN is both.
  std::uint8_t* marks_ = nullptr;
  i64 cells_ = 0;
  bool filled_ = false, has_marks_ = false, cleans_terms_ = false;
  std::vector<StripArray<double>> columns_, interleaved_;
};

}  // namespace scatter
