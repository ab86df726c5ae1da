#include "strategies/quantiles/measures.hpp"

#include <cmath>

namespace scatter {
namespace {

/// The value at `rank`, and `beyond` of the way to the next.
struct Position {
  i64 rank;
  double beyond;
};

Position position_of(double q, i64 count) {
  const double position = static_cast<double>(count - 1) * q;
  return {static_cast<i64>(position), position - std::floor(position)};
}

/// Rounds as NumPy does, except where NumPy overflows or subtracts infinities.
double interpolate(double a, double b, double part, bool is_median) {
  if (part == 0 || order_key(a) == order_key(b)) return a;
  const double value = is_median ? (a + b) / 2 : (part < 0.5 ? a + (b - a) * part : b - (b - a) * (1 - part));
  return std::isfinite(value) ? value : canonical(a * (1 - part) + b * part);
}

}  // namespace

bool ByCount::aim(Amount total, std::span<Target<Amount>> targets) const {
  // Targets must rise. A level that shares its rank with the one before takes that one's value in `write`.
  i64 reached = 0;
  auto target = targets.begin();
  for (const Level& level : levels) {
    const auto [rank, beyond] = position_of(level.q, total);
    (target++)->remaining = reached = std::max(reached, rank + 1);
    (target++)->remaining = reached = std::max(reached, rank + (beyond > 0 ? 2 : 1));
  }
  return total > 0;
}

void ByCount::write(i64 count, std::span<const Target<Amount>> targets, double* quantiles) const {
  i64 last_rank = -1;
  double lower = 0;
  for (std::size_t k = 0; k < levels.size(); ++k) {
    const auto [rank, beyond] = position_of(levels[k].q, count);
    if (rank != std::exchange(last_rank, rank)) lower = number_of_key(targets[2 * k].key);
    quantiles[levels[k].position] = interpolate(lower, number_of_key(targets[2 * k + 1].key), beyond, is_median);
  }
}

WeightSum ByWeight::of(std::span<const Item> items) const {
  std::vector<i64> sum(static_cast<std::size_t>(digits.count));
  const DigitRange range = digits;
  for (const Item& item : items)
    range.split(item.weight, [to = sum.data()](i64 digit, i64 amount) { to[digit] += amount; });
  return WeightSum(std::move(sum));
}

bool ByWeight::aim(const Amount& total, std::span<Target<Amount>> targets) const {
  if (total.is_zero()) return false;
  for (std::size_t k = 0; k < levels.size(); ++k) targets[k].remaining = total.share(levels[k].q);
  return true;
}

void ByWeight::write(i64 /*count*/, std::span<const Target<Amount>> targets, double* quantiles) const {
  for (std::size_t k = 0; k < levels.size(); ++k) quantiles[levels[k].position] = number_of_key(targets[k].key);
}

void throw_rows_changed() { throw Error("the rows of this pass are not those of the first"); }

}  // namespace scatter
