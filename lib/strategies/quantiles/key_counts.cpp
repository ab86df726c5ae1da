#include "strategies/quantiles/key_counts.hpp"

#include <numeric>

namespace scatter {
namespace {

constexpr const char* kWhat = "narrowing down quantiles";

}  // namespace

KeyRanges::KeyRanges(const Context& host, std::vector<KeyRange> ranges, i64 cells)
    : ranges_(std::move(ranges)),
      first_of_cell_(static_cast<std::size_t>(cells) + 1),
      charge_(charge_while_held(host.ledger, kWhat, bytes_for(std::ssize(ranges_), cells))) {
  for (const KeyRange& range : ranges_) ++first_of_cell_[static_cast<std::size_t>(range.cell) + 1];
  std::partial_sum(first_of_cell_.begin(), first_of_cell_.end(), first_of_cell_.begin());
}

void KeyRanges::find(const Entries& entries, i32* range) const {
  const KeyRange* const all = ranges_.data();
  for (int i = 0; i < entries.count; ++i) {
    const i32 cell = entries.place[i];
    const i32* const first = first_of_cell_.data() + greater(cell, 0);
    const i64 key = entries.key[i];
    // A binary search without a branch on the key. It stays inside the list even for a cell without ranges.
    i32 at = lesser(first[0], static_cast<i32>(ranges_.size()) - 1);
    for (i32 count = first[1] - first[0]; count > 1; count -= count / 2)
      at += all[at + count / 2].low <= key ? count / 2 : 0;
    const bool holds_it = (all[at].cell == cell) & (key >= all[at].low) & (key <= all[at].high);
    range[i] = at | (static_cast<i32>(holds_it) - 1);
  }
}

KeyCounts::KeyCounts(const Context& host, const KeyRanges& ranges, const DigitRange* digits, int most_bits, i64 memory)
    : ranges_(ranges.all()),
      digits_(digits != nullptr ? std::optional(*digits) : std::nullopt),
      counter_words_(digits != nullptr ? 1 + digits->count : 1),
      bits_(most_bits) {
  const auto bytes = [&](int bits) { return bytes_for(std::ssize(ranges_), counter_words_, bits); };
  // Far beyond the shared cache, six bits are all that is worth the misses.
  constexpr int kWorthwhileBits = 6;
  const auto is_too_large = [&](int bits, i64 copies) {
    return bytes(bits) * copies > memory ||
           (bits > kWorthwhileBits && bytes(bits) * copies > 2 * host.machine.shared_cache);
  };
  const int fewest_bits = std::min(most_bits, kWorthwhileBits);
  const bool copies_are_cheap = bytes(fewest_bits) * host.workers <= std::min(memory, 4 * host.machine.shared_cache);
  copies_ = copies_are_cheap ? host.workers : 1;
  is_shared_ = copies_ < host.workers;
  while (bits_ > 1 && is_too_large(bits_, copies_)) --bits_;
  stride_ = 2 + (counter_words_ << bits_);
  copy_words_ = stride_ * std::ssize(ranges_);
  charge_ = charge_while_held(host.ledger, kWhat, 8 * copies_ * copy_words_);
  words_.resize(static_cast<std::size_t>(copies_ * copy_words_));
  for (std::size_t at = 0; at < words_.size(); at += static_cast<std::size_t>(stride_))
    words_[at] = std::numeric_limits<i64>::max(), words_[at + 1] = std::numeric_limits<i64>::min();
}

template <bool Shared>
void KeyCounts::add_to(i64* copy, const Entries& entries) const {
  const auto add = [](i64& word, i64 amount) {
    if constexpr (Shared)
      Kokkos::atomic_add(&word, amount);
    else
      word += amount;
  };
  // Finding all counters first lets their cache misses overlap.
  struct Found {
    i64 *words, *counter;
    int entry;
  };
  std::array<Found, Entries::kMost> found;
  std::size_t count = 0;
  for (int i = 0; i < entries.count; ++i) {
    if (entries.place[i] < 0) continue;
    i64* const words = copy + entries.place[i] * stride_;
    i64* counter = words + 2;
    if (bits_ > 0) {
      const KeyRange& range = ranges_[static_cast<std::size_t>(entries.place[i])];
      const u64 offset = static_cast<u64>(entries.key[i]) - static_cast<u64>(range.low);
      counter += static_cast<i64>(offset >> range.shift_for(bits_)) * counter_words_;
    }
    __builtin_prefetch(words), __builtin_prefetch(counter, 1);
    found[count++] = {words, counter, i};
  }
  for (const Found& one : std::span(found).first(count)) {
    i64 *const words = one.words, *const counter = one.counter;
    const i64 key = entries.key[one.entry];
    if (key < relaxed_load(words)) Kokkos::atomic_fetch_min(words, key);
    if (key > relaxed_load(words + 1)) Kokkos::atomic_fetch_max(words + 1, key);
    add(counter[0], 1);
    if (digits_)
      digits_->split(entries.weight[one.entry], [&](i64 digit, i64 amount) { add(counter[1 + digit], amount); });
  }
}

void KeyCounts::add(int worker, const Entries& entries) {
  if (is_shared_) return add_to<true>(words_.data(), entries);
  add_to<false>(words_.data() + worker * copy_words_, entries);
}

void KeyCounts::join_copies() {
  for (i64 copy = 1; copy < copies_; ++copy) {
    for (i64 *to = words_.data(), *from = to + copy * copy_words_; to != words_.data() + copy_words_;
         to += stride_, from += stride_) {
      to[0] = std::min(to[0], from[0]), to[1] = std::max(to[1], from[1]);
      std::transform(to + 2, to + stride_, from + 2, to + 2, std::plus());
    }
  }
}

}  // namespace scatter
