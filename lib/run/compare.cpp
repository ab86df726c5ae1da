#include "run/compare.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <set>

#include "core/runtime.hpp"
#include "output/difference.hpp"
#include "output/digest.hpp"
#include "run/packing.hpp"
#include "run/progress.hpp"
#include "run/table.hpp"

namespace scatter {
namespace {

std::vector<int> thread_counts(const RunPlan& plan) {
  const int all = plan.resources.threads;
  if (runs_on_gpu()) return {all};
  if (!plan.job.compare->threads.empty()) return plan.job.compare->threads;
  return all > 1 ? std::vector{1, all} : std::vector{1};
}

int shuffles_of(const RunPlan& plan, std::size_t result) {
  return depends_on_order(plan.results[result].workload) ? 0 : plan.job.compare->shuffles;
}

/// The memory that a comparison holds throughout: rows, a shuffled copy, `initial` and the exact result.
i64 bytes_held(const RunPlan& plan, Input& input, std::size_t result) {
  const ResultPlan& planned = plan.results[result];
  const i64 table = Table::bytes_needed(input, result);
  const i64 array = 8 * Array{.shape = shape_of(planned.workload)}.size();
  i64 reading = 0;
  for (const Segment& segment : input.segments()) {
    reading = std::max(reading, plan.chunk_rows * (segment.bytes_per_row + 4) + segment.fixed_bytes);
  }
  // The buffers for reading are freed before a shuffle begins.
  return table + std::max(reading, shuffles_of(plan, result) > 0 ? table + 4 * planned.rows : 0) +
         (input.initial_rows(result) >= 0 ? 2 : 1) * array;
}

Settings settings_for(const RunPlan& plan, std::size_t result, Strategy strategy) {
  Settings settings = plan.results[result].settings;
  settings.strategy = strategy;
  settings.threads = thread_counts(plan).back();
  return settings;
}

/// One strategy's runs so far.
struct Record {
  StrategyFigures figures;
  std::vector<double> seconds{};
  /// The digests of the first run and of those that vary one thing.
  std::set<std::string> repeats{}, threads{}, shuffles{};
};

class Trials {
 public:
  Trials(const RunPlan& plan, Input& input, std::size_t result)
      : plan_(plan),
        result_(result),
        planned_(plan.results[result]),
        counts_(thread_counts(plan)),
        room_(plan.resources.room() - bytes_held(plan, input, result)),
        table_(input, result, plan.chunk_rows) {
    if (const auto& constant = plan.job.results[result].initial.constant) initial_ = *constant;
    if (const i64 rows = input.initial_rows(result); rows > 0) keep_initial(input.read_initial(result, 0, rows));
    input.release();
  }

  Comparison run(bool show_progress) {
    const CompareSpec& spec = *plan_.job.compare;
    const int shuffles = shuffles_of(plan_, result_);
    for (const Strategy strategy : spec.strategies) records_.push_back({{.strategy = strategy}});
    const i64 passes = spec.repeats + std::ssize(counts_) + shuffles;
    Progress progress("comparing " + plan_.job.results[result_].name, "runs", passes * std::ssize(records_),
                      show_progress);
    i64 done = 0;
    // Each pass runs every strategy once, so that a drift in the machine's speed touches all alike.
    const auto pass = [&](int threads, const std::function<void(Record&, const Trial&)>& note) {
      for (Record& record : records_) {
        if (const auto trial = attempt(record.figures, threads)) note(record, *trial);
        progress.update(++done);
      }
    };

    rows_ = uploader_.upload(table_.batches());
    make_room(room_);
    const Trial exact = compute(settings(Strategy::exact, counts_.back()));
    exact_ = exact.values;
    exact_extra_bytes_ = exact.extra_bytes;
    pass(counts_.back(), [](Record& record, const Trial& warm_up) {
      record.repeats = record.threads = record.shuffles = {warm_up.digest};
    });
    for (int repeat = 0; repeat < spec.repeats; ++repeat) {
      pass(counts_.back(), [](Record& record, const Trial& trial) {
        record.seconds.push_back(trial.seconds);
        record.repeats.insert(trial.digest);
        record.figures.variant = trial.variant;
        record.figures.extra_bytes = trial.extra_bytes;
      });
    }
    for (std::size_t k = 0; k + 1 < counts_.size(); ++k) {
      pass(counts_[k], [](Record& record, const Trial& trial) { record.threads.insert(trial.digest); });
    }
    for (int shuffle = 0; shuffle < shuffles; ++shuffle) {
      make_room(room_);
      const Table shuffled = table_.shuffled(static_cast<u64>(shuffle));
      rows_ = uploader_.upload(shuffled.batches());
      pass(counts_.back(), [](Record& record, const Trial& trial) { record.shuffles.insert(trial.digest); });
    }

    Comparison comparison;
    for (Record& record : records_) comparison.push_back(conclude(record, shuffles > 0));
    return comparison;
  }

 private:
  struct Trial {
    Array values{};
    double seconds = 0;
    i64 extra_bytes = 0;
    std::string variant{}, digest{};
  };

  void keep_initial(const Column& column) {
    initial_bytes_.resize(static_cast<std::size_t>(column.rows * row_bytes(column)));
    for (i64 row = 0; row < column.rows; ++row) {
      constexpr u32 kOnlyRow = 0;
      gather(column.slice(row, 1), {&kOnlyRow, 1}, initial_bytes_.data() + row * row_bytes(column), 0);
    }
    const Rows slots{.values = Column(initial_bytes_.data(), column.type, column.rows, column.components)};
    initial_ = initial_uploader_.upload({slots})[0].values;
  }

  [[nodiscard]] Settings settings(Strategy strategy, int threads) const {
    Settings chosen = settings_for(plan_, result_, strategy);
    chosen.threads = threads;
    chosen.memory = room_;
    return chosen;
  }

  /// The allocator keeps what earlier runs freed, where the next may not reuse it. Taking that back
  /// costs the next run page faults, so it is done only near the limit.
  void make_room(i64 bytes) const {
    if (resident_bytes() + 2 * bytes > plan_.resources.host.bytes) malloc_trim(0);
  }

  [[nodiscard]] Trial compute(const Settings& chosen) const {
    const Stopwatch clock;
    Accumulator accumulator(planned_.workload, chosen);
    if (initial_.present()) accumulator.start_from(initial_);
    for (const Rows& batch : rows_) accumulator.add(batch);
    const Array values = accumulator.take().values;
    const double seconds = clock.seconds();
    const i64 extra_bytes = std::max<i64>(0, accumulator.peak_bytes() - values.size() * size_of(values.type));
    return {to_host(values), seconds, extra_bytes, accumulator.variant()};
  }

  /// Runs a strategy and notes its error, or notes why it does not apply.
  std::optional<Trial> attempt(StrategyFigures& figures, int threads) const {
    if (!figures.not_applicable.empty()) return std::nullopt;
    const Settings chosen = settings(figures.strategy, threads);
    try {
      validate(planned_.workload, chosen);
      const i64 bytes = memory_needed(planned_.workload, chosen, planned_.rows, planned_.rows, planned_.like);
      if (bytes > room_) {
        throw MemoryError(fmt::format("needs {} of memory, and {} is left", format_bytes(bytes), format_bytes(room_)));
      }
      make_room(bytes + exact_extra_bytes_);
      Trial trial = compute(chosen);
      trial.digest = digest_of(trial.values);
      Difference difference;
      difference.add(exact_.type, trial.values.data.get(), exact_.data.get(), exact_.size());
      figures.max_ulps = std::max(figures.max_ulps, difference.max_ulps);
      figures.max_abs_error = std::max(figures.max_abs_error, difference.max_abs_error);
      return trial;
    } catch (const OptionError& error) {
      figures = {figures.strategy, error.reason};
    } catch (const Error& error) {
      figures = {figures.strategy, error.what()};
    }
    return std::nullopt;
  }

  StrategyFigures conclude(Record& record, bool shuffled) const {
    StrategyFigures figures = record.figures;
    if (!figures.not_applicable.empty()) return figures;
    std::vector<double>& seconds = record.seconds;
    std::sort(seconds.begin(), seconds.end());
    figures.seconds = (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2;
    figures.seconds_min = seconds.front();
    figures.seconds_max = seconds.back();
    figures.rows_per_second = static_cast<double>(planned_.rows) / figures.seconds;
    figures.distinct_repeats = static_cast<int>(record.repeats.size());
    if (counts_.size() > 1) figures.distinct_threads = static_cast<int>(record.threads.size());
    if (shuffled) figures.distinct_shuffles = static_cast<int>(record.shuffles.size());
    return figures;
  }

  const RunPlan& plan_;
  std::size_t result_;
  const ResultPlan& planned_;
  std::vector<int> counts_;
  i64 room_;
  Table table_;
  Uploader uploader_, initial_uploader_;
  std::vector<std::byte> initial_bytes_;
  /// In the back end's memory.
  std::vector<Rows> rows_;
  Column initial_;
  Array exact_;
  /// Over many decades, this exceeds any estimate.
  i64 exact_extra_bytes_ = 0;
  std::vector<Record> records_;
};

}  // namespace

void check_room_to_compare(RunPlan& plan, Input& input) {
  const Resources& resources = plan.resources;
  for (std::size_t k = 0; k < plan.results.size(); ++k) {
    const ResultPlan& result = plan.results[k];
    const i64 held = bytes_held(plan, input, k);
    const i64 need = held + memory_needed(result.workload, settings_for(plan, k, Strategy::exact), result.rows,
                                          result.rows, result.like);
    const i64 on_host = resources.base_bytes + (runs_on_gpu() ? held : need);
    plan.bytes_needed = std::max(plan.bytes_needed, on_host);
    const bool host_too_small = on_host > resources.host.bytes;
    if (!host_too_small && need <= resources.room()) continue;
    throw MemoryError(fmt::format(
        "comparing strategies on result {} needs {} of memory, as it holds all rows at once, and {} allows {}. "
        "What would help: more memory, fewer input files, or `compare.shuffles: 0`",
        plan.job.results[k].name, format_bytes(host_too_small ? on_host : need),
        host_too_small ? resources.host.source : "the GPU",
        format_bytes(host_too_small ? resources.host.bytes : resources.room())));
  }
}

Comparison compare_strategies(const RunPlan& plan, Input& input, std::size_t result, bool show_progress) {
  return Trials(plan, input, result).run(show_progress);
}

}  // namespace scatter
