// Counts of rows and exact totals of weights, kept beside the engines.
#pragma once

#include <scatter/accumulator.hpp>

#include "strategies/engine.hpp"

namespace scatter {

class Totals {
 public:
  /// `channels` totals inside the grid are kept, besides the counters and the lost weight. So is the weight
  /// that stays, if the grid is `open`.
  Totals(Context context, int channels, bool open = false);

  [[nodiscard]] Tally tally() const { return tally_; }
  [[nodiscard]] i64 rows() const { return carried_[kRowCounter]; }
  void count_rows(i64 rows) { carried_[kRowCounter] += rows; }

  /// Adds what a deposit's rows lose through open boundaries, and what they keep. The batch must not count.
  void add_weights(const Grid& grid, const Layout& layout, const Batch& rows);

  /// The first wrong row since the last call, as Tally::reject noted it, or kNoFault.
  i64 take_fault();

  /// The state as words, which can be added to those of other runs.
  std::vector<i64> words();
  void add_words(std::span<const i64> words);
  void reset();

  [[nodiscard]] Counts counts_in(const std::vector<i64>& words, std::size_t histogram_axes) const;
  [[nodiscard]] std::vector<double> totals_in(const std::vector<i64>& words) const;
  static i64 bytes_for(const Schedule& schedule, int channels);

 private:
  Context context_;
  int channels_;
  bool open_;
  i64 counter_sets_;
  Buffer storage_;
  Tally tally_;
  std::vector<i64> carried_;
};

/// The sum of an int64 or float64 array over all shares, rounded once.
double exact_total(const Context& context, const Array& array, const Accumulator::SumOverShares& sum_over_shares);

}  // namespace scatter
