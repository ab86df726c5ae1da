// Closes in on each cell's targets over several passes, until the values around them fit the memory.
#pragma once

#include "strategies/quantiles/key_counts.hpp"
#include "strategies/quantiles/selection.hpp"

namespace scatter {

template <class Measure>
class Narrowing {
 public:
  /// A pass always has room for this many bits. It needs more to get past the sign and exponent of unknown values.
  static constexpr int kFewestBits = 4, kFewestFirstBits = 13, kMostBits = 16;

  Narrowing(const Context& host, const Measure& measure, i64 cells)
      : host_(host),
        measure_(measure),
        per_cell_(std::ssize(measure.levels) * Measure::kTargetsPerLevel),
        charge_(charge_while_held(host.ledger, "narrowing down quantiles", own_bytes(cells, per_cell_))),
        targets_(static_cast<std::size_t>(cells * per_cell_)),
        cells_(static_cast<std::size_t>(cells)) {
    std::vector<KeyRange> whole_cells;
    whole_cells.reserve(cells_.size());
    for (i32 cell = 0; cell < cells; ++cell)
      whole_cells.push_back({std::numeric_limits<i64>::min(), kNanKey, -1, cell, 0, static_cast<i32>(per_cell_)});
    ranges_.emplace(host_, std::move(whole_cells), cells);
  }

  /// What it holds besides the counters of a pass.
  static i64 bytes_for(i64 cells, i64 per_cell) {
    return own_bytes(cells, per_cell) + KeyRanges::bytes_for(cells * per_cell, cells);
  }

  [[nodiscard]] const KeyRanges& ranges() const { return *ranges_; }
  /// Whether each cell's total has been measured, and its targets set.
  [[nodiscard]] bool is_aimed() const { return is_aimed_; }

  [[nodiscard]] Targets<Measure> targets_in(const KeyRange& range) {
    return {targets_.data() + range.cell * per_cell_ + range.first_target,
            static_cast<std::size_t>(range.target_count)};
  }

  /// Replaces each range by its parts that hold targets. With no bits, it only fits the ranges to their keys.
  void narrow(const KeyCounts& counts) {
    std::vector<KeyRange> next;
    for (i64 number = 0; number < std::ssize(ranges_->all()); ++number) {
      const KeyRange& range = ranges_->all()[static_cast<std::size_t>(number)];
      std::vector<i64> total(counts.bits() > 0 ? static_cast<std::size_t>(measure_.counter_words()) : 1);
      for (i64 part = 0; part < i64{1} << counts.bits(); ++part)
        std::transform(total.begin(), total.end(), counts.counter(number, part), total.begin(), std::plus());
      if (range.entries >= 0 && total[0] != range.entries) throw_rows_changed();
      if (Measure::kWeighted && total[0] > DigitRange::kMostTerms)
        throw Error("a weighted quantile takes at most 2^37 rows in one bin");
      if (!is_aimed_) cells_[static_cast<std::size_t>(range.cell)].count = total[0];
      if (total[0] == 0 || counts.greatest(number) == kNanKey) continue;
      if (counts.bits() == 0) {
        next.push_back({counts.least(number), counts.greatest(number), total[0], range.cell, 0, range.target_count});
      } else if (is_aimed_ || measure_.aim(measure_.in_counter(total.data()), targets_in(range))) {
        cells_[static_cast<std::size_t>(range.cell)].has_quantiles = true;
        divide(range, counts, number, next);
      }
    }
    is_aimed_ = counts.bits() > 0;
    ranges_.emplace(host_, std::move(next), std::ssize(cells_));
  }

  /// Calls write(cell, count, targets) for each cell, with no targets if it has no quantiles.
  template <class Write>
  void for_each_cell(const Write& write) {
    for (i64 cell = 0; cell < std::ssize(cells_); ++cell) {
      const auto [count, has_quantiles] = cells_[static_cast<std::size_t>(cell)];
      write(cell, count,
            std::span(targets_.data() + cell * per_cell_, static_cast<std::size_t>(has_quantiles ? per_cell_ : 0)));
    }
  }

 private:
  struct Cell {
    i64 count = 0;
    bool has_quantiles = false;
  };

  /// A sum of ordinary weights has about 80 bytes of digits. The next pass's ranges are made beside this one's.
  static i64 own_bytes(i64 cells, i64 per_cell) {
    const i64 target = sizeof(Target<typename Measure::Amount>) + (Measure::kWeighted ? 80 : 0) + sizeof(KeyRange);
    return cells * (per_cell * target + i64{sizeof(Cell)});
  }

  void divide(const KeyRange& range, const KeyCounts& counts, i64 number, std::vector<KeyRange>& next) {
    Targets<Measure> targets = targets_in(range);
    const int shift = range.shift_for(counts.bits());
    for (i64 part = 0; !targets.empty(); ++part) {
      if (part == i64{1} << counts.bits()) throw_rows_changed();
      const i64* const counter = counts.counter(number, part);
      const auto within = static_cast<i32>(counter[0] > 0 ? pass_over(targets, measure_.in_counter(counter)) : 0);
      if (within == 0) continue;
      const u64 low = static_cast<u64>(part) << shift, high = std::min(low + ((u64{1} << shift) - 1), range.width());
      const KeyRange found{std::max(wrapping_add(range.low, static_cast<i64>(low)), counts.least(number)),
                           std::min(wrapping_add(range.low, static_cast<i64>(high)), counts.greatest(number)),
                           counter[0],
                           range.cell,
                           range.first_target + range.target_count - static_cast<i32>(targets.size()),
                           within};
      for (auto& target : targets_in(found)) target.key = found.low;
      if (found.low < found.high) next.push_back(found);
      targets = targets.subspan(static_cast<std::size_t>(within));
    }
  }

  Context host_;
  const Measure& measure_;
  i64 per_cell_;
  std::shared_ptr<void> charge_;
  std::vector<Target<typename Measure::Amount>> targets_;
  std::vector<Cell> cells_;
  std::optional<KeyRanges> ranges_;
  bool is_aimed_ = false;
};

}  // namespace scatter
