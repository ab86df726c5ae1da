// For values that do not fit the memory: ranges of keys that hold the targets, and counts within each range.
#pragma once

#include <vector>

#include "strategies/quantiles/measures.hpp"

namespace scatter {

/// Keys from `low` to `high` in one cell. The ranges of a cell do not overlap.
struct KeyRange {
  i64 low, high;
  /// The entries that the last pass found in it.
  i64 entries;
  i32 cell;
  /// The cell's targets that lie in it.
  i32 first_target, target_count;

  [[nodiscard]] u64 width() const { return static_cast<u64>(high) - static_cast<u64>(low); }
  /// The low bits that keys can differ in if the range is cut into at most 2^bits parts.
  [[nodiscard]] int shift_for(int bits) const { return std::max(static_cast<int>(std::bit_width(width())) - bits, 0); }
};

class KeyRanges {
 public:
  /// The ranges are sorted by cell, and then by key.
  KeyRanges(const Context& host, std::vector<KeyRange> ranges, i64 cells);
  static i64 bytes_for(i64 ranges, i64 cells) { return i64{sizeof(KeyRange)} * ranges + 4 * (cells + 1); }

  [[nodiscard]] const std::vector<KeyRange>& all() const { return ranges_; }

  /// For entries that are placed by their cells: the number of each one's range, or -1.
  void find(const Entries& entries, i32* range) const;

 private:
  std::vector<KeyRange> ranges_;
  std::vector<i32> first_of_cell_;
  std::shared_ptr<void> charge_;
};

/// The least and greatest key in each range, and a counter for each of its 2^bits parts.
class KeyCounts {
 public:
  /// Takes as many bits as `memory` allows, up to `most_bits`. `digits` is null unless weights are counted too.
  KeyCounts(const Context& host, const KeyRanges& ranges, const DigitRange* digits, int most_bits, i64 memory);
  static i64 bytes_for(i64 ranges, i64 counter_words, int bits) { return 8 * ranges * (2 + (counter_words << bits)); }

  /// The entries are placed by their ranges.
  void add(int worker, const Entries& entries);
  /// Call it once, after the last `add`.
  void join_copies();

  [[nodiscard]] int bits() const { return bits_; }
  [[nodiscard]] i64 least(i64 range) const { return words_[static_cast<std::size_t>(range * stride_)]; }
  [[nodiscard]] i64 greatest(i64 range) const { return words_[static_cast<std::size_t>(range * stride_ + 1)]; }
  [[nodiscard]] const i64* counter(i64 range, i64 part) const {
    return words_.data() + range * stride_ + 2 + part * counter_words_;
  }

 private:
  template <bool Shared>
  void add_to(i64* copy, const Entries& entries) const;

  const std::vector<KeyRange>& ranges_;
  std::optional<DigitRange> digits_;
  i64 counter_words_;
  int bits_;
  /// Each worker has a copy where that is cheap. Else all share one, in which they seldom meet.
  i64 copies_, stride_ = 0, copy_words_ = 0;
  bool is_shared_;
  std::shared_ptr<void> charge_;
  std::vector<i64> words_;
};

}  // namespace scatter
