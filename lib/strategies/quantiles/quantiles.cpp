// What each pass over the rows does. If the values fit the memory, one pass keeps them all. If not, passes count
// them in ever narrower ranges of keys, and a last one keeps those that are left.
#include "strategies/quantiles/quantiles.hpp"

#include "strategies/quantiles/narrowing.hpp"
#include "strategies/quantiles/store.hpp"

namespace scatter {
namespace {

constexpr i64 kManyEntries = i64{1} << 50;

i64 entries_of(i64 rows, int components) { return std::min(rows, kManyEntries / components) * components; }

template <class Measure>
i64 bytes_to_keep(const Schedule& host, i64 places, i64 entries) {
  return StoreShape(host, places, sizeof(typename Measure::Item), entries).bytes_for(host, entries);
}

template <class Measure>
class QuantileEngine final : public Engine {
 public:
  QuantileEngine(const Context& context, const Recipe& recipe, const Quantiles& what)
      : context_(context), host_(EntryReader::on_host(context)), recipe_(recipe), what_(what) {
    for (const double q : what.q) measure_.levels.push_back({q, static_cast<int>(measure_.levels.size())});
    std::ranges::sort(measure_.levels, {}, &Level::q);
    if constexpr (!Measure::kWeighted) measure_.is_median = what.is_median;
  }

  void add(const Batch& rows, std::byte* /*previous*/) override {
    if (passes_ == 0) begin_first_pass();
    reader_.read(context_, recipe_.map, rows, what_.components, Measure::kWeighted, [&](int worker, Entries entries) {
      if constexpr (Measure::kWeighted) note_weights(worker, entries);
      std::array<i32, Entries::kMost> range;
      // In the first pass each cell is one range.
      if (passes_ > 1 && (counts_ || narrowing_->is_aimed())) {
        narrowing_->ranges().find(entries, range.data());
        entries.place = range.data();
      }
      store_ ? store_->add(worker, entries) : counts_->add(worker, entries);
    });
  }

  bool next_pass() override {
    if (passes_ == 0) begin_first_pass();
    if (!store_ && !counts_) return false;
    if constexpr (Measure::kWeighted) {
      if (passes_ == 1) choose_digits();
    }
    if (counts_) {
      counts_->join_copies();
      narrowing_->narrow(*counts_);
      counts_.reset();
      if (!narrowing_->ranges().all().empty()) return begin_later_pass(), true;
    }
    write_output();
    return false;
  }

  std::shared_ptr<std::byte> finish() override {
    if (next_pass()) {
      throw UsageError(
          "the values of the quantiles do not fit Settings::memory: add the rows again while `next_pass` asks for it");
    }
    last_passes_ = passes_;
    reset();
    return output_.handle();
  }

  void reset() override {
    store_.reset(), counts_.reset(), narrowing_.reset();
    passes_ = 0;
  }

  void start_from(const Batch& /*initial*/) override { refuse_state(); }
  void save(const PieceSink& /*sink*/) override { refuse_state(); }
  void load(const Piece& /*piece*/) override { refuse_state(); }

  [[nodiscard]] std::string variant() const override {
    return std::string("values grouped by bin, then ") + (what_.sorts ? "sorted" : "selected") +
           (last_passes_ > 1 ? ", in " + std::to_string(last_passes_) + " passes over the rows" : "");
  }

 private:
  using Item = typename Measure::Item;
  using Narrowing = scatter::Narrowing<Measure>;

  /// Of the positive weights that a worker has seen.
  struct alignas(128) WeightExtent {
    double least = std::numeric_limits<double>::max(), greatest = 0;
  };

  [[noreturn]] static void refuse_state() { throw UsageError("quantiles have no state that could be saved or loaded"); }

  [[nodiscard]] i64 cells() const { return recipe_.layout.slots * what_.components; }
  [[nodiscard]] i64 targets_per_cell() const { return std::ssize(what_.q) * Measure::kTargetsPerLevel; }

  /// What a pass may take.
  [[nodiscard]] i64 room() const {
    return recipe_.memory - EntryReader::bytes_for(context_) - (kOnGpu ? recipe_.output_bytes() : 0) -
           (narrowing_ ? Narrowing::bytes_for(cells(), targets_per_cell()) : 0);
  }

  void begin_first_pass() {
    passes_ = 1;
    weights_.assign(static_cast<std::size_t>(host_.workers), {});
    const i64 entries = entries_of(recipe_.expected_rows, what_.components);
    if (entries == 0 || cells() == 0 || bytes_to_keep<Measure>(host_, cells(), entries) <= room()) {
      store_.emplace(host_, cells(), entries > 0 ? entries : std::min(room() / 32, 16 * kMiB));
      return;
    }
    narrowing_.emplace(host_, measure_, cells());
    // Weights cannot be counted before their digits are known.
    const i64 bytes = host_.workers * KeyCounts::bytes_for(cells(), 1, Narrowing::kFewestFirstBits);
    const bool has_parts = !Measure::kWeighted && bytes <= std::min(room(), host_.machine.shared_cache);
    counts_.emplace(host_, narrowing_->ranges(), nullptr, has_parts ? Narrowing::kMostBits : 0, room());
  }

  void begin_later_pass() {
    ++passes_;
    const std::vector<KeyRange>& ranges = narrowing_->ranges().all();
    i64 entries = 0;
    for (const KeyRange& range : ranges) entries += range.entries;
    if (!narrowing_->is_aimed()) {
      entries = 0;
      narrowing_->for_each_cell([&](i64, i64 count, auto) { entries += count; });
    }
    const i64 places = narrowing_->is_aimed() ? std::ssize(ranges) : cells();
    if (bytes_to_keep<Measure>(host_, places, entries) <= room()) {
      store_.emplace(host_, places, entries);
      return;
    }
    const DigitRange* digits = nullptr;
    if constexpr (Measure::kWeighted) digits = &measure_.digits;
    counts_.emplace(host_, narrowing_->ranges(), digits, Narrowing::kMostBits, room());
  }

  /// A later pass must have no weight that the digits cannot hold.
  void note_weights(int worker, const Entries& entries) {
    WeightExtent& seen = weights_[static_cast<std::size_t>(worker)];
    // Doubles that are not negative are ordered as their bits, and zero wraps around to the end.
    const auto [below_least, greatest] = vectorised([entries, from = seen.least, to = seen.greatest] {
      u64 low = bit_cast<u64>(from) - 1, high = bit_cast<u64>(to);
      for (int i = 0; i < entries.count; ++i) {
        const u64 bits = entries.place[i] >= 0 ? bit_cast<u64>(entries.weight[i]) : 0;
        low = lesser(low, bits - 1), high = greater(high, bits);
      }
      return std::pair{low, high};
    });
    const WeightExtent now{bit_cast<double>(below_least + 1), bit_cast<double>(greatest)};
    if (passes_ > 1 && (now.least != seen.least || now.greatest != seen.greatest)) throw_rows_changed();
    seen = now;
  }

  void choose_digits() {
    const WeightExtent all{std::ranges::min(weights_, {}, &WeightExtent::least).least,
                           std::ranges::max(weights_, {}, &WeightExtent::greatest).greatest};
    weights_.assign(weights_.size(), all);
    measure_.digits = all.greatest > 0 ? DigitRange::between(all.least, all.greatest) : DigitRange{};
  }

  void find_targets(std::span<Item> items, Targets<Measure> targets) const {
    what_.sorts ? select_by_sorting(measure_, items, targets) : select(measure_, items, targets);
  }

  /// From all values of each cell.
  template <class Write>
  void select_in_cells(const Write& write) {
    // The spare targets keep the workers out of each other's cache lines.
    const auto count = static_cast<std::size_t>(targets_per_cell()), stride = count + 8;
    std::vector<Target<typename Measure::Amount>> all(static_cast<std::size_t>(host_.workers) * stride);
    store_->for_each_place([&](int worker, i64 cell, std::span<Item> items) {
      const i64 nans = vectorised(
          [items] { return std::ranges::count(items, kNanKey, [](const Item& item) { return key_of(item); }); });
      Targets<Measure> targets(all.data() + static_cast<std::size_t>(worker) * stride, count);
      if (nans > 0 || !measure_.aim(measure_.of(items), targets)) targets = {};
      if (!targets.empty()) find_targets(items, targets);
      write(cell, std::ssize(items), targets);
    });
  }

  void select_in_ranges() {
    const std::vector<KeyRange>& ranges = narrowing_->ranges().all();
    std::atomic<std::size_t> found = 0;
    store_->for_each_place([&](int /*worker*/, i64 number, std::span<Item> items) {
      const KeyRange& range = ranges[static_cast<std::size_t>(number)];
      if (std::ssize(items) != range.entries) return;
      find_targets(items, narrowing_->targets_in(range));
      ++found;
    });
    if (found != ranges.size()) throw_rows_changed();
  }

  void write_output() {
    const i64 levels = std::ssize(what_.q), size = recipe_.layout.cells();
    double* const output = context_.reserve<double>(output_, "the result", size);
    std::vector<double> on_host(kOnGpu ? static_cast<std::size_t>(size) : 0);
    double *const quantiles = kOnGpu ? on_host.data() : output, *const counts = quantiles + cells() * levels;
    std::fill(quantiles, counts, quiet_nan<double>());
    std::fill(counts, quantiles + size, 0.0);
    const auto write = [&](i64 cell, i64 count, Targets<Measure> targets) {
      if (cell % what_.components == 0) counts[cell / what_.components] = static_cast<double>(count);
      if (!targets.empty()) measure_.write(count, targets, quantiles + cell * levels);
    };
    if (store_ && !(narrowing_ && narrowing_->is_aimed())) {
      select_in_cells(write);
    } else {
      if (store_) select_in_ranges();
      narrowing_->for_each_cell(write);
    }
    store_.reset(), narrowing_.reset();
    if (kOnGpu) copy_from_host(context_.space, output, quantiles, 8 * size);
  }

  Context context_, host_;
  Recipe recipe_;
  Quantiles what_;
  Measure measure_;
  EntryReader reader_;
  /// A pass fills the store or the counts. Once there is neither, the output is complete.
  std::optional<Narrowing> narrowing_;
  std::optional<EntryStore<Measure>> store_;
  std::optional<KeyCounts> counts_;
  std::vector<WeightExtent> weights_;
  Buffer output_;
  /// Those that have begun, and those that the last result took.
  int passes_ = 0, last_passes_ = 0;
};

template <class Measure>
i64 bytes_for(const Schedule& host, i64 cells, const Quantiles& what, i64 entries) {
  const i64 per_cell = std::ssize(what.q) * Measure::kTargetsPerLevel;
  // Sums of ordinary weights have up to eight digits.
  const i64 counters =
      KeyCounts::bytes_for(cells * per_cell, Measure::kWeighted ? 9 : 1, Narrowing<Measure>::kFewestBits);
  const i64 to_narrow = Narrowing<Measure>::bytes_for(cells, per_cell) + std::max(counters, host.machine.core_cache);
  return std::min(bytes_to_keep<Measure>(host, cells, entries), to_narrow);
}

}  // namespace

std::unique_ptr<Engine> make_quantiles(const Context& context, const Recipe& recipe, const Quantiles& what) {
  if (what.weighted) return std::make_unique<QuantileEngine<ByWeight>>(context, recipe, what);
  return std::make_unique<QuantileEngine<ByCount>>(context, recipe, what);
}

i64 bytes_for_quantiles(const Schedule& schedule, const Recipe& recipe, const Quantiles& what, const Demand& demand) {
  const Schedule host{kOnGpu && Kokkos::is_initialized() ? host_threads() : schedule.workers, schedule.machine};
  const i64 cells = recipe.layout.slots * what.components, entries = entries_of(demand.rows, what.components);
  return EntryReader::bytes_for(schedule) + (kOnGpu ? recipe.output_bytes() : 0) +
         (what.weighted ? bytes_for<ByWeight> : bytes_for<ByCount>)(host, cells, what, entries);
}

}  // namespace scatter
