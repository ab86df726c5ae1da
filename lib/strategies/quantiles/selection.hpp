// Finds the keys that targets ask for among values in memory, and reorders those on the way.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "strategies/quantiles/measures.hpp"

namespace scatter {

template <class Measure>
using Targets = std::span<Target<typename Measure::Amount>>;

template <class Measure>
void select_by_sorting(const Measure& measure, std::span<typename Measure::Item> items, Targets<Measure> targets) {
  std::ranges::sort(items, {}, [](const auto& item) { return key_of(item); });
  // Halving measures each item twice at most, however many targets there are.
  const auto descend = [&](const auto& self, std::span<const typename Measure::Item> some, Targets<Measure> wanted) {
    if (wanted.empty()) return;
    if (some.size() == 1) {
      for (auto& target : wanted) target.key = key_of(some[0]);
      return;
    }
    const std::size_t half = some.size() / 2, within = pass_over(wanted, measure.of(some.first(half)));
    self(self, some.first(half), wanted.first(within));
    self(self, some.subspan(half), wanted.subspan(within));
  };
  if constexpr (Measure::kWeighted) {
    descend(descend, items, targets);
  } else {
    for (auto& target : targets) target.key = items[static_cast<std::size_t>(target.remaining - 1)];
  }
}

/// Moves the items whose key is below `bound` to the front, and returns their number. The loop has no branch on
/// the keys, which makes it several times as fast as that of std::nth_element.
template <class Item>
std::size_t partition_below(std::span<Item> items, i64 bound) {
  Item* front = items.data();
  for (Item& place : items) {
    const Item item = place;
    place = *front;
    *front = item;
    front += key_of(item) < bound;
  }
  return static_cast<std::size_t>(front - items.data());
}

/// A key near the middle target, which lies at `fraction` of the items, so that most items can be set aside at once.
template <class Item>
i64 pivot_near(std::span<Item> items, double fraction) {
  constexpr std::size_t kLargestSample = 1024;
  const std::size_t count = items.size();
  if (count < kLargestSample) {
    const i64 a = key_of(items[count / 4]), b = key_of(items[count / 2]), c = key_of(items[count - 1 - count / 4]);
    return greater(lesser(a, b), lesser(greater(a, b), c));
  }
  const auto size = std::min(kLargestSample, static_cast<std::size_t>(std::sqrt(static_cast<double>(count))));
  std::array<i64, kLargestSample> sample;
  for (std::size_t k = 0; k < size; ++k) sample[k] = key_of(items[k * (count - 1) / (size - 1)]);
  // Erring towards the middle leaves the target in the smaller part.
  const auto last = static_cast<double>(size - 1);
  const double margin = 1 + 2 * std::sqrt(last * fraction * (1 - fraction));
  const auto chosen = sample.begin() + static_cast<i64>(fraction * last + (fraction < 0.5 ? margin : -margin));
  std::nth_element(sample.begin(), chosen, sample.begin() + static_cast<i64>(size));
  return *chosen;
}

/// Quickselect. After too many poor pivots it sorts what is left.
template <class Measure>
void select(const Measure& measure, std::span<typename Measure::Item> items, Targets<Measure> targets,
            int pivots_left = 128) {
  while (!targets.empty()) {
    if (items.size() <= 4 || pivots_left-- == 0) return select_by_sorting(measure, items, targets);
    double fraction = 0.5;
    if constexpr (!Measure::kWeighted) {
      const i64 middle_rank = targets[targets.size() / 2].remaining;
      fraction = static_cast<double>(middle_rank) / static_cast<double>(items.size());
    }
    const i64 pivot = pivot_near(items, fraction);
    std::size_t below = partition_below(items, pivot);
    const bool is_least = below == 0;
    if (is_least) below = partition_below(items, pivot + 1);
    const std::size_t within =
        below < items.size() ? pass_over(targets, measure.of(items.first(below))) : targets.size();
    if (is_least) {
      for (auto& target : targets.first(within)) target.key = pivot;
    } else if (within == targets.size()) {
      items = items.first(below);
      continue;
    } else {
      select(measure, items.first(below), targets.first(within), pivots_left);
    }
    items = items.subspan(below);
    targets = targets.subspan(within);
  }
}

}  // namespace scatter
