// The distinct ids of a column. Ids that lie close together are marked in a bitmap, and others are looked up among
// those that are known. The rest are set aside, and sorted once there are enough of them.
#include <numeric>

#include "strategies/key_sorter.hpp"
#include "workloads/batches.hpp"
#include "workloads/category_axis.hpp"
#include "workloads/resources.hpp"

namespace scatter {
namespace {

/// A bit for each of `length` ids from `least` on, and one more that is always set.
struct IdBitmap {
  u64* words = nullptr;
  u64 least = 0, length = 0;

  /// Marks the ids of the rows that take part. Leaves a negative number for each id that lies outside.
  SCATTER_INLINE void mark(const i64* id, const RowMask& mask, int n, i32* inside) const {
    const IdBitmap own = *this;
    StripArray<u64> bits;
    const u64* const bit = bits;
    fill_strip<u64>(bits, n, [=](int i) { return lesser(static_cast<u64>(id[i]) - own.least, own.length); });
    fill_strip(inside, n, [=](int i) { return bit[i] < own.length ? 0 : -1; });
    // Listing the new ones first spares a branch that would often be mispredicted.
    StripArray<i32> fresh;
    int found = 0;
    SCATTER_UNROLL
    for (int i = 0; i < n; ++i) {
      fresh[found] = i;
      found += static_cast<int>(~relaxed_load(own.words + bit[i] / 64) >> bit[i] % 64 & 1);
    }
    for (int k = 0; k < found; ++k) {
      const u64 one = bit[fresh[k]];
      if (mask.has(fresh[k]) && (relaxed_load(own.words + one / 64) >> one % 64 & 1) == 0)
        Kokkos::atomic_fetch_or(own.words + one / 64, u64{1} << one % 64);
    }
  }
};

/// Appends the ids that are neither in the bitmap's range nor `known` to `unknown`, which holds `*count` of them.
void collect_unknown(const Context& context, const IdBitmap& bitmap, const CategoryAxis& known, const Batch& rows,
                     i64* unknown, i64* count) {
  for_each_strip(
      context, "scatter::categories::find", rows.rows, KOKKOS_LAMBDA(Strip strip) {
        const int n = strip.n;
        StripArray<i64> ids, fresh;
        StripArray<i32> bins;
        const i64* const id = load<i64>(rows.keys[0], 0, strip.first, n, ids);
        const i32* const bin = bins;
        RowMask mask;
        rows.select(strip, mask);
        if (bitmap.words != nullptr)
          bitmap.mark(id, mask, n, bins);
        else
          find_categories(known, id, rows.keys[0].type == Type::uint64, n, bins);
        if (sum_strip(n, [=](int i) { return static_cast<i64>(bin[i] < 0); }) == 0) return;
        const i64* const keep = mask.narrow(n);
        i64 found = 0;
        for (int i = 0; i < n; ++i) {
          // Sorted rows repeat each id many times in a row.
          const int before = greater(i - 1, 0);
          const bool repeats = (i > 0) & (id[i] == id[before]) & (keep[before] != 0);
          fresh[found] = id[i];
          found += (bin[i] < 0) & (keep[i] != 0) & !repeats;
        }
        i64* const to = unknown + Kokkos::atomic_fetch_add(count, found);
        for (i64 k = 0; k < found; ++k) to[k] = fresh[k];
      });
}

}  // namespace

struct CategoryFinder::State {
  explicit State(Settings how) : settings(std::move(how)), context(context_of(settings, nullptr)) {
    settings.nan = Nan::propagate;
  }

  /// The rows of one kernel, all of whose ids may be unknown.
  [[nodiscard]] i64 most_rows() const { return std::clamp<i64>(context.ledger->limit() / 256, 256, 256 * kKiB); }
  [[nodiscard]] i64 fewest_rows() const { return std::min(4 * kKiB, most_rows()); }

  /// Sorting more at a time makes the tables anew less often.
  [[nodiscard]] i64 enough_unknown() const {
    return std::max(fewest_rows(), std::min(4 * known.size(), context.ledger->limit() / 128));
  }

  /// A bitmap around the known ids, with room to both sides, if it takes less than their list or a cache.
  bool make_bitmap() {
    const u64 flip = is_unsigned ? 0 : u64{1} << 63;
    if (known.size() == 0) return false;
    const u64 low = static_cast<u64>(known.words().front()) ^ flip,
              high = static_cast<u64>(known.words().back()) ^ flip;
    const i64 bytes =
        std::max(16 * known.size(), std::min(context.machine.shared_cache / 8, context.ledger->limit() / 8));
    if (high < low || high - low > static_cast<u64>(4 * bytes)) return false;
    const u64 margin = (high - low) / 2 + 512, least = low - std::min(low, margin);
    const u64 length = high + std::min(~high, margin) - least + 1;
    const auto count = static_cast<i64>(length / 64 + 1);
    bitmap = {context.reserve<u64>(table, "categories", count), least ^ flip, length};
    fill(context, bitmap.words, count - 1, u64{0});
    fill(context, bitmap.words + count - 1, 1, u64{1} << length % 64);
    return true;
  }

  void prepare() {
    if (!make_bitmap()) axis = make_category_axis(context, known, table);
    unknown = reinterpret_cast<i64*>(sorter.keys(context, enough_unknown() + most_rows()));
    const i64 none = 0;
    unknown_count = context.upload(counter, "categories", &none, 1);
  }

  void learn(std::vector<i64> ids) {
    const auto copies = charge_while_held(context.ledger, "categories", 16 * std::ssize(ids) + 8 * known.size());
    known = united(known, Categories(std::move(ids), is_unsigned));
    if (known.size() > kMaxBins)
      throw Error("there are more than " + std::to_string(kMaxBins) + " distinct ids, the limit of an axis");
    known_charge = nullptr;
    known_charge = charge_while_held(context.ledger, "categories", 8 * known.size());
  }

  [[nodiscard]] std::vector<i64> marked_ids() const {
    const std::vector<u64> words = context.download(bitmap.words, static_cast<i64>(bitmap.length / 64 + 1));
    std::vector<i64> ids;
    ids.reserve(std::transform_reduce(words.begin(), words.end(), std::size_t{0}, std::plus(), std::popcount<u64>));
    for (u64 k = 0; k < words.size(); ++k) {
      for (u64 word = words[k]; word != 0; word &= word - 1)
        ids.push_back(static_cast<i64>(bitmap.least + 64 * k + static_cast<u64>(std::countr_zero(word))));
    }
    ids.pop_back();
    return ids;
  }

  /// Adds the marked and the unknown ids to the known ones, and frees the tables.
  void learn_all() {
    if (bitmap.words != nullptr) learn(marked_ids());
    bitmap = {}, table = {}, unknown = nullptr;
    if (waiting == 0) return;
    const i64* const sorted = sorter.sort_integers(context, waiting, is_unsigned);
    std::vector<i64> ids = context.download(sorted, std::exchange(waiting, 0));
    sorter = {};
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    learn(std::move(ids));
  }

  Settings settings;
  Context context;
  Categories known;
  std::shared_ptr<void> known_charge;
  /// `table` holds one of these two.
  IdBitmap bitmap;
  CategoryAxis axis;
  Buffer table, counter;
  KeySorter sorter;
  /// The ids that are set aside, and their count where the kernel keeps it and on the host. Null until `prepare`.
  i64 *unknown = nullptr, *unknown_count = nullptr, waiting = 0;
  /// Of the ids that are marked or set aside.
  bool is_unsigned = false;
  i64 rows_seen = 0;
};

CategoryFinder::CategoryFinder(const Settings& settings) : state_(std::make_unique<State>(settings)) {}
CategoryFinder::CategoryFinder(CategoryFinder&&) noexcept = default;
CategoryFinder& CategoryFinder::operator=(CategoryFinder&&) noexcept = default;
CategoryFinder::~CategoryFinder() = default;

void CategoryFinder::add(const Rows& rows, int key) {
  const StandardArithmetic arithmetic;
  State& state = *state_;
  Batch batch;
  bind_columns(rows, state.settings, batch);
  if (key < 0 || key >= batch.key_count) throw UsageError("the rows have no such key");
  batch.keys[0] = batch.keys[key];
  require_integer_ids(batch.keys[0]);
  const bool is_unsigned = batch.keys[0].type == Type::uint64;
  if (is_unsigned != state.is_unsigned) state.learn_all();
  state.is_unsigned = is_unsigned;
  for (i64 first = 0, count = 0; first < batch.rows; first += count, state.rows_seen += count) {
    if (state.waiting >= state.enough_unknown()) state.learn_all();
    if (state.unknown == nullptr) state.prepare();
    // The first few rows often have all ids.
    count = std::min(std::clamp(state.rows_seen, state.fewest_rows(), state.most_rows()), batch.rows - first);
    collect_unknown(state.context, state.bitmap, state.axis, batch.slice(first, count), state.unknown,
                    state.unknown_count);
    state.waiting = state.context.download(state.unknown_count, 1)[0];
  }
}

Categories CategoryFinder::take() {
  state_->learn_all();
  return std::exchange(state_, std::make_unique<State>(state_->settings))->known;
}

}  // namespace scatter
