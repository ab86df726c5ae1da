// The distinct ids of a column. Rows whose id is not yet known are set aside, and sorted once there are enough.
#include "strategies/key_sorter.hpp"
#include "workloads/batches.hpp"
#include "workloads/category_axis.hpp"
#include "workloads/resources.hpp"

namespace scatter {
namespace {

constexpr i64 kFewestRows = 4 * kKiB, kMostRows = 256 * kKiB;

/// Appends the ids that have no bin to `unknown`, which holds `*count` of them.
void collect_unknown(const Context& context, const CategoryAxis& known, const Batch& rows, i64* unknown, i64* count) {
  for_each_strip(
      context, "scatter::categories::find", rows.rows, KOKKOS_LAMBDA(Strip strip) {
        const int n = strip.n;
        StripArray<i64> ids, fresh;
        StripArray<i32> bins;
        const i64* const id = load<i64>(rows.keys[0], 0, strip.first, n, ids);
        const i32* const bin = bins;
        find_categories(known, id, rows.keys[0].type == Type::uint64, n, bins);
        if (sum_strip(n, [=](int i) { return static_cast<i64>(bin[i] < 0); }) == 0) return;
        RowMask mask;
        rows.select(strip, mask);
        const i64* const keep = mask.narrow(n);
        // Sorted rows repeat each id many times in a row.
        i64 found = 0, last = ~id[0];
        for (int i = 0; i < n; ++i) {
          const bool is_new = (bin[i] < 0) & (keep[i] != 0) & ((found == 0) | (id[i] != last));
          fresh[found] = id[i];
          last = is_new ? id[i] : last;
          found += is_new;
        }
        i64* const to = unknown + Kokkos::atomic_fetch_add(count, found);
        for (i64 k = 0; k < found; ++k) to[k] = fresh[k];
      });
}

}  // namespace

struct CategoryFinder::State {
  explicit State(Settings how) : settings(std::move(how)), context(context_of(settings, nullptr)) {
    settings.nan = Nan::propagate;
    index_known();
  }

  /// Sorting more at a time makes the table anew less often.
  [[nodiscard]] i64 enough_unknown() const { return std::max(kFewestRows, 2 * known.size()); }

  void index_known() {
    axis = make_category_axis(context, known, table);
    unknown = reinterpret_cast<i64*>(sorter.keys(context, enough_unknown() + kMostRows));
    const i64 none = 0;
    unknown_count = context.upload(counter, "categories", &none, 1);
    waiting = 0;
  }

  void learn_unknown() {
    if (waiting == 0) return;
    table = {};
    const auto copies = charge_while_held(context.ledger, "categories", 16 * waiting + 8 * known.size());
    std::vector<i64> ids = context.download(sorter.sort_integers(context, waiting, is_unsigned), waiting);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    sorter = {};
    known = united(known, Categories(std::move(ids), is_unsigned));
    if (known.size() > kMaxBins)
      throw Error("there are more than " + std::to_string(kMaxBins) + " distinct ids, the limit of an axis");
    known_charge = nullptr;
    known_charge = charge_while_held(context.ledger, "categories", 8 * known.size());
    waiting = 0;
  }

  Settings settings;
  Context context;
  Categories known;
  std::shared_ptr<void> known_charge;
  CategoryAxis axis;
  Buffer table, counter;
  KeySorter sorter;
  /// The ids that are set aside, their count where the kernel keeps it and on the host, and their type.
  i64 *unknown = nullptr, *unknown_count = nullptr, waiting = 0;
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
  const auto learn = [&] { state.learn_unknown(), state.index_known(); };
  const bool is_unsigned = batch.keys[0].type == Type::uint64;
  if (is_unsigned != state.is_unsigned && state.waiting > 0) learn();
  state.is_unsigned = is_unsigned;
  for (i64 first = 0, count = 0; first < batch.rows; first += count, state.rows_seen += count) {
    if (state.waiting >= state.enough_unknown()) learn();
    // The first few rows often have all ids.
    count = std::min(std::clamp(state.rows_seen, kFewestRows, kMostRows), batch.rows - first);
    collect_unknown(state.context, state.axis, batch.slice(first, count), state.unknown, state.unknown_count);
    state.waiting = state.context.download(state.unknown_count, 1)[0];
  }
}

Categories CategoryFinder::take() {
  state_->learn_unknown();
  const std::unique_ptr<State> finished = std::exchange(state_, std::make_unique<State>(state_->settings));
  return finished->known;
}

}  // namespace scatter
