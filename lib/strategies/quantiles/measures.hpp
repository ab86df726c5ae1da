// How values are measured, by count or by weight, and which of them make up a cell's quantiles.
#pragma once

#include <span>

#include "arithmetic/order.hpp"
#include "strategies/quantiles/entries.hpp"
#include "strategies/quantiles/quantiles.hpp"
#include "strategies/quantiles/weight_sum.hpp"

namespace scatter {

/// Asks for the least key at which the values up to and including it measure `remaining`.
template <class Amount>
struct Target {
  Amount remaining{};
  i64 key = 0;
};

/// `targets` rise. Returns how many lie within the next values, which measure `amount`; the others pass over those.
template <class Amount>
std::size_t pass_over(std::span<Target<Amount>> targets, const Amount& amount) {
  std::size_t within = 0;
  while (within < targets.size() && targets[within].remaining <= amount) ++within;
  for (Target<Amount>& target : targets.subspan(within)) target.remaining -= amount;
  return within;
}

struct WeightedKey {
  i64 key;
  double weight;
};

inline i64 key_of(i64 key) { return key; }
inline i64 key_of(const WeightedKey& item) { return item.key; }

/// A fraction, and its position among those that were asked for. Measures take them in rising order.
struct Level {
  double q;
  int position;
};

/// NumPy's default: between the two values around position q (n - 1).
struct ByCount {
  using Item = i64;
  using Amount = i64;
  static constexpr bool kWeighted = false;
  static constexpr i64 kTargetsPerLevel = 2;

  std::vector<Level> levels;
  bool is_median = false;

  static Item item(const Entries& entries, int i) { return entries.key[i]; }
  static Amount of(std::span<const Item> items) { return std::ssize(items); }
  /// A counter holds the entries, and then any digits of their weight.
  static i64 counter_words() { return 1; }
  static Amount in_counter(const i64* counter) { return counter[0]; }

  /// Returns false if the cell has no quantiles.
  [[nodiscard]] bool aim(Amount total, std::span<Target<Amount>> targets) const;
  void write(i64 count, std::span<const Target<Amount>> targets, double* quantiles) const;
};

/// NumPy's `inverted_cdf`: the least value that has the fraction q of the weight at or below it.
struct ByWeight {
  using Item = WeightedKey;
  using Amount = WeightSum;
  static constexpr bool kWeighted = true;
  static constexpr i64 kTargetsPerLevel = 1;

  std::vector<Level> levels;
  DigitRange digits{};

  static Item item(const Entries& entries, int i) { return {entries.key[i], entries.weight[i]}; }
  [[nodiscard]] Amount of(std::span<const Item> items) const;
  [[nodiscard]] i64 counter_words() const { return 1 + digits.count; }
  [[nodiscard]] Amount in_counter(const i64* counter) const {
    return WeightSum({counter + 1, counter + counter_words()});
  }

  [[nodiscard]] bool aim(const Amount& total, std::span<Target<Amount>> targets) const;
  void write(i64 count, std::span<const Target<Amount>> targets, double* quantiles) const;
};

[[noreturn]] void throw_rows_changed();

}  // namespace scatter
