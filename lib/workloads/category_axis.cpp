#include "workloads/category_axis.hpp"

#include <numeric>
#include <scatter/options.hpp>

#include "strategies/key_sorter.hpp"

namespace scatter {
namespace {

constexpr int kBinBits = 28;
static_assert(kMaxBins < i64{1} << kBinBits);

/// A list that fits the cache gets many gaps, so that a search seldom takes a step.
i64 homes_for(i64 count) { return std::max(count * 7 / 4, std::min(8 * count, 16 * kKiB)) + 1; }

const i32* tabulate(const Context& context, const CategoryAxis& axis, const i64* id, Buffer& table) {
  i32* const direct = context.reserve<i32>(table, "categories", axis.length + 1);
  fill(context, direct, axis.length + 1, -1);
  const i64 least = axis.least;
  for_each_index(
      context, "scatter::categories::table", axis.bins,
      KOKKOS_LAMBDA(i64 bin) { direct[id[bin] - least] = static_cast<i32>(bin); });
  return direct;
}

/// Moves a bound between two parts on to where the home changes.
SCATTER_INLINE i64 start_of_part(const u64* sorted, i64 count, i64 parts, i64 part) {
  i64 k = part_start(count, parts, part);
  while (k > 0 && k < count && sorted[k] >> kBinBits == sorted[k - 1] >> kBinBits) ++k;
  return k;
}

/// The k-th id in the order of the homes lies at k plus the most by which any id so far has its home beyond its
/// number. Returns that lead before each part of the ids, and after the last.
std::vector<i64> leads_before_parts(const Context& context, const u64* sorted, i64 count, i64 parts) {
  Buffer buffer;
  i64* const lead = context.reserve<i64>(buffer, "categories", parts);
  for_each_task(
      context, "scatter::categories::leads", parts, KOKKOS_LAMBDA(i64 part) {
        i64 most = 0;
        for (i64 k = start_of_part(sorted, count, parts, part), end = start_of_part(sorted, count, parts, part + 1);
             k < end; ++k)
          most = greater(most, static_cast<i64>(sorted[k] >> kBinBits) - k);
        lead[part] = most;
      });
  std::vector<i64> leads = context.download(lead, parts);
  leads.insert(leads.begin(), 0);
  std::inclusive_scan(leads.begin(), leads.end(), leads.begin(), [](i64 a, i64 b) { return std::max(a, b); });
  return leads;
}

const ListedId* make_list(const Context& context, const CategoryAxis& axis, const i64* id, Buffer& table) {
  const i64 count = axis.bins, parts = ceil_div(count, kOnGpu ? 64 : 4096);
  KeySorter sorter;
  u64* const keys = sorter.keys(context, count);
  for_each_index(
      context, "scatter::categories::homes", count,
      KOKKOS_LAMBDA(i64 bin) { keys[bin] = static_cast<u64>(axis.home_of(hash_of_id(id[bin])) << kBinBits | bin); });
  const u64* const sorted = sorter.sort(context, count, kBinBits, bits_for(axis.length));

  const std::vector<i64> leads = leads_before_parts(context, sorted, count, parts);
  Buffer uploaded;
  const i64* const lead_before = context.upload(uploaded, "categories", leads.data(), parts);
  const i64 length = std::max(axis.length, count + leads.back()) + 2;
  ListedId* const list = context.reserve<ListedId>(table, "categories", length);
  for_each_task(
      context, "scatter::categories::list", parts, KOKKOS_LAMBDA(i64 part) {
        const i64 first = start_of_part(sorted, count, parts, part),
                  end = start_of_part(sorted, count, parts, part + 1);
        const auto bin_of = [=](i64 k) { return static_cast<i64>(sorted[k] & ((u64{1} << kBinBits) - 1)); };
        i64 lead = lead_before[part];
        const i64 begin = first + lead;
        for (i64 at = begin; at < (part + 1 < parts ? end + lead_before[part + 1] : length); ++at) list[at] = {};
        for (i64 k = first; k < end; ++k) {
          prefetch(id + bin_of(lesser(k + 16, count - 1)));
          const auto home = static_cast<i64>(sorted[k] >> kBinBits);
          const ListedId entry{hash_of_id(id[bin_of(k)]), bin_of(k)};
          lead = greater(lead, home - k);
          // Only entries with the same home can be out of order.
          i64 at = k + lead;
          for (; at > greater(home, begin) && list[at - 1].hash > entry.hash; --at) list[at] = list[at - 1];
          list[at] = entry;
        }
      });
  context.space.fence();
  return list;
}

}  // namespace

i64 bytes_for_categories(i64 count) {
  return i64{sizeof(ListedId)} * (homes_for(count) + kKiB) + (16 + KeySorter::kBytesPerKey) * count;
}

CategoryAxis make_category_axis(const Context& context, const Categories& categories, Buffer& table) {
  const std::span<const i64> words = categories.words();
  const i64 count = categories.size();
  CategoryAxis axis{.bins = static_cast<i32>(count), .is_unsigned = categories.type() == Type::uint64};
  Buffer uploaded;
  const i64* const id = kOnGpu ? context.upload(uploaded, "categories", words.data(), count) : words.data();
  i64 least = count > 0 ? words[0] : 0, greatest = least;
  for (const i64 word : words) least = lesser(least, word), greatest = greater(greatest, word);
  // A direct table is faster, and serves where it is no larger than the list.
  if (static_cast<u64>(greatest) - static_cast<u64>(least) < static_cast<u64>(4 * homes_for(count))) {
    axis.least = least;
    axis.length = greatest - least + 1;
    axis.direct = tabulate(context, axis, id, table);
    context.space.fence();
    return axis;
  }
  axis.length = homes_for(count);
  axis.is_short = axis.length >= 6 * count;
  axis.list = make_list(context, axis, id, table);
  return axis;
}

}  // namespace scatter
