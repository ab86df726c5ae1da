#include "strategies/key_sorter.hpp"

#include <Kokkos_Sort.hpp>
#include <array>
#include <utility>

namespace scatter {
namespace {

/// One stable counting pass, on the digit of `bits` bits at `shift`. Returns where each digit's keys end. Kokkos's
/// host sort is serial, or bins by value range, which is slow where keys cluster.
std::vector<i64> radix_pass(int workers, const u64* from, u64* to, i64 count, int shift, int bits) {
  const std::size_t digits = std::size_t{1} << bits;
  std::vector<std::vector<i64>> next(static_cast<std::size_t>(workers));
  const auto each_key = [&](const char* label, const auto& visit) {
    run_workers(Kokkos::DefaultHostExecutionSpace(), label, workers, [&](int worker) {
      std::vector<i64>& mine = next[static_cast<std::size_t>(worker)];
      mine.resize(digits);
      i64* const places = mine.data();
      const u64* const end = from + part_start(count, workers, worker + 1);
      const u64 mask = digits - 1;
      const int down = shift;
      SCATTER_UNROLL
      for (const u64* key = from + part_start(count, workers, worker); key < end; ++key)
        visit(places[*key >> down & mask], *key);
    });
  };
  each_key("scatter::sort::count", [](i64& seen, u64) { ++seen; });
  i64 total = 0;
  for (std::size_t digit = 0; digit < digits; ++digit) {
    for (std::vector<i64>& mine : next) total += std::exchange(mine[digit], total);
  }
  each_key("scatter::sort::move", [to](i64& place, u64 key) {
    __builtin_prefetch(to + place + 8, 1);
    to[place++] = key;
  });
  return std::move(next.back());
}

/// From the lowest digit up. The keys end up in `keys` after an even number of passes, and else in `spare`.
void radix_passes(int workers, u64* keys, u64* spare, i64 count, int shift, int bits, int passes) {
  for (int pass = 0; pass < passes; ++pass, std::swap(keys, spare)) {
    const int done = bits * pass / passes;
    radix_pass(workers, keys, spare, count, shift + done, bits * (pass + 1) / passes - done);
  }
}

/// Returns the least of the keys with `flip` applied, and a word with each bit in which any differs from the least.
std::array<u64, 2> subtract_least(const Context& context, u64* keys, i64 count, u64 flip) {
  const std::array<u64, 2> start{~u64{0}, 0};
  Buffer buffer;
  u64* const found = context.upload(buffer, "sort keys", start.data(), 2);
  for_each_strip(
      context, "scatter::sort::least", count, KOKKOS_LAMBDA(Strip strip) {
        const u64 least = vectorised([key = keys + strip.first, n = strip.n, flip] {
          u64 low = ~u64{0};
          for (int i = 0; i < n; ++i) low = lesser(low, key[i] ^ flip);
          return low;
        });
        if (least < relaxed_load(found)) Kokkos::atomic_fetch_min(found, least);
      });
  for_each_strip(
      context, "scatter::sort::subtract", count, KOKKOS_LAMBDA(Strip strip) {
        const u64 bits = vectorised([key = keys + strip.first, n = strip.n, flip, least = found[0]] {
          u64 any = 0;
          for (int i = 0; i < n; ++i) any |= key[i] = (key[i] ^ flip) - least;
          return any;
        });
        if ((bits & ~relaxed_load(found + 1)) != 0) Kokkos::atomic_fetch_or(found + 1, bits);
      });
  const std::vector<u64> words = context.download(found, 2);
  return {words[0], words[1]};
}

void add_least(const Context& context, const u64* from, u64* to, i64 count, u64 least, u64 flip) {
  for_each_index(context, "scatter::sort::restore", count, KOKKOS_LAMBDA(i64 i) { to[i] = (from[i] + least) ^ flip; });
}

}  // namespace

const i64* KeySorter::sort_integers(const Context& context, i64 count, bool is_unsigned) {
  const u64 flip = is_unsigned ? 0 : u64{1} << 63;
  const auto [least, bits] = subtract_least(context, keys_.data<u64>(), count, flip);
  const int low_zeros = bits != 0 ? std::countr_zero(bits) : 0;
  const u64* sorted = sort(context, count, low_zeros, static_cast<int>(std::bit_width(bits)) - low_zeros);
  add_least(context, sorted, keys_.data<u64>(), count, least, flip);
  return keys_.data<i64>();
}

const u64* KeySorter::sort(const Context& context, i64 count, int item_bits, int key_bits) {
  u64* keys = keys_.data<u64>();
  if (context.on_device()) {
    require_all_threads();
    const AllThreadsRun all_threads;
    context.space.fence();
    Kokkos::sort(Kokkos::View<u64*, Exec>(keys, static_cast<std::size_t>(count)));
    Kokkos::fence();
    return keys;
  }
  u64* spare = context.reserve<u64>(spare_, "sort keys", count);
  // The counters of 11 bits fit a first-level cache.
  constexpr int kDigitBits = 11, kTopBits = 8;
  const int workers = context.workers_for(count);
  if (8 * count <= context.machine.core_cache * workers || key_bits <= kDigitBits) {
    const auto passes = static_cast<int>(ceil_div(key_bits, kDigitBits));
    radix_passes(workers, keys, spare, count, item_bits, key_bits, passes);
    return passes % 2 == 0 ? keys : spare;
  }
  // The top digit cuts many keys into parts, whose further passes stay in the cache.
  const int low_bits = key_bits - kTopBits, passes = static_cast<int>(ceil_div(low_bits, kDigitBits));
  const std::vector<i64> ends = radix_pass(workers, keys, spare, count, item_bits + low_bits, kTopBits);
  const auto sort_part = [&](i64 part, bool shared) {
    const i64 first = part > 0 ? ends[static_cast<std::size_t>(part - 1)] : 0,
              size = ends[static_cast<std::size_t>(part)] - first;
    if (size > 0 && shared == (size > count / workers / 2))
      radix_passes(shared ? workers : 1, spare + first, keys + first, size, item_bits, low_bits, passes);
  };
  run_host_tasks("scatter::sort::parts", workers, std::ssize(ends),
                 [&](int /*worker*/, i64 part) { sort_part(part, false); });
  for (i64 part = 0; part < std::ssize(ends); ++part) sort_part(part, true);
  return passes % 2 == 0 ? spare : keys;
}

}  // namespace scatter
