#include "run/compare/trials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/runtime.hpp"
#include "output/difference.hpp"
#include "output/digest.hpp"
#include "output/overview.hpp"
#include "run/progress.hpp"

namespace scatter {
namespace {

/// One run of one strategy.
struct Trial {
  Array values{};
  double seconds = 0;
  i64 extra_bytes = 0;
  std::string variant{}, digest{};
};

/// One strategy's runs so far.
struct Record {
  StrategyFigures figures;
  i64 peak_bytes = 0;
  /// For each thread count.
  std::map<int, std::vector<double>> seconds{};
  std::map<int, std::string> first_digests{};
  /// The digests of the first run and of those that vary one thing.
  std::vector<std::string> repeats{}, threads{}, shuffles{};
};

std::optional<Agreement> agreement_of(const std::vector<std::string>& digests) {
  if (digests.size() < 2) return std::nullopt;
  return Agreement{static_cast<int>(std::set(digests.begin(), digests.end()).size()), static_cast<int>(digests.size())};
}

StrategyFigures conclude(Record record, i64 rows) {
  StrategyFigures& figures = record.figures;
  if (!figures.applies()) return figures;
  for (auto& [threads, seconds] : record.seconds) {
    std::ranges::sort(seconds);
    const double median = (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2;
    figures.timings.push_back(
        {runs_on_gpu() ? 0 : threads, median, seconds.front(), seconds.back(), record.first_digests[threads]});
  }
  figures.rows_per_second = static_cast<double>(rows) / figures.timing().median;
  figures.digest = record.repeats.at(0);
  figures.repeats = agreement_of(record.repeats);
  figures.threads = agreement_of(record.threads);
  figures.shuffles = agreement_of(record.shuffles);
  return figures;
}

/// A virtual machine hands idle pages back to its host, and whoever needs them next waits several times as long as
/// for others. The pages that are freed here are the next that a run gets, which still pays for its own page faults.
void touch_and_free(i64 bytes) {
  constexpr i64 kPage = 4 * kKiB;
  if (runs_on_gpu()) return;
  const std::shared_ptr<std::byte> memory = allocate_pinned(bytes);
  const i64 parts = std::min<i64>(host_threads(), bytes / kMiB);
  on_host_threads(parts, [&](i64 part) {
    for (i64 at = part_start(bytes, parts, part); at < part_start(bytes, parts, part + 1); at += kPage)
      memory.get()[at] = {};
  });
}

class Trials {
 public:
  Trials(const Experiment& experiment, const Table& table, const std::string& activity)
      : experiment_(experiment),
        spec_(experiment.spec),
        table_(table),
        progress_(activity, "runs",
                  (1 + spec_.repeats * std::ssize(spec_.threads) + spec_.shuffles) * std::ssize(spec_.strategies),
                  !activity.empty()),
        rows_(uploader_.upload(table.batches())),
        initial_(initial_uploader_.upload({{.values = experiment.initial}})[0].values) {
    for (const Strategy strategy : spec_.strategies) records_.push_back({{.strategy = strategy}});
  }

  Comparison run() {
    const int most = spec_.threads.back();
    Comparison comparison{.contention =
                              contention_of(experiment_.result.workload, rows_, settings(Strategy::exact, most))};
    make_room(experiment_.room);
    exact_ = compute(settings(Strategy::exact, most));
    Overview overview;
    overview.add(exact_.values.type, exact_.values.data.get(), exact_.values.size());
    mean_size_ = overview.mean_size();

    pass(most, [&](Record& record, const Trial& warm_up) {
      record.first_digests[most] = warm_up.digest;
      record.repeats = record.threads = record.shuffles = {warm_up.digest};
    });
    for (auto count = spec_.threads.rbegin(); count != spec_.threads.rend(); ++count) time_with(*count);
    for (int shuffle = 0; shuffle < spec_.shuffles; ++shuffle) {
      make_room(experiment_.room);
      const Table shuffled = table_.shuffled(static_cast<u64>(shuffle));
      rows_ = uploader_.upload(shuffled.batches());
      pass(most, [](Record& record, const Trial& trial) { record.shuffles.push_back(trial.digest); });
    }
    for (const Record& record : records_) comparison.strategies.push_back(conclude(record, experiment_.result.rows));
    return comparison;
  }

 private:
  /// Runs every strategy once, so that a drift in the machine's speed touches all alike.
  void pass(int threads, const std::function<void(Record&, const Trial&)>& note) {
    for (Record& record : records_) {
      if (const auto trial = attempt(record, threads)) note(record, *trial);
      progress_.update(++done_);
    }
  }

  void time_with(int threads) {
    for (int repeat = 0; repeat < spec_.repeats; ++repeat) {
      pass(threads, [&](Record& record, const Trial& trial) {
        record.seconds[threads].push_back(trial.seconds);
        record.first_digests.try_emplace(threads, trial.digest);
        if (threads == spec_.threads.back()) {
          record.repeats.push_back(trial.digest);
          record.figures.variant = trial.variant;
          record.figures.extra_bytes = trial.extra_bytes;
        } else if (repeat == 0) {
          record.threads.push_back(trial.digest);
        }
      });
    }
  }

  [[nodiscard]] Settings settings(Strategy strategy, int threads) const {
    Settings chosen = experiment_.result.settings;
    chosen.strategy = strategy;
    chosen.threads = threads;
    chosen.memory = experiment_.room;
    return chosen;
  }

  /// The allocator keeps what earlier runs freed, where the next may not reuse it. Taking that back
  /// costs the next run page faults, so it is done only near the limit.
  void make_room(i64 bytes) const {
    if (resident_bytes() + 2 * bytes > experiment_.host_bytes) return_free_memory();
  }

  [[nodiscard]] Trial compute(const Settings& chosen) const {
    const Stopwatch clock;
    Accumulator accumulator(experiment_.result.workload, chosen);
    if (initial_.present()) accumulator.start_from(initial_);
    do {
      for (const Rows& batch : rows_) accumulator.add(batch);
    } while (accumulator.next_pass());
    const Array values = accumulator.take().values;
    const double seconds = clock.seconds();
    const i64 extra_bytes = std::max<i64>(0, accumulator.peak_bytes() - values.size() * size_of(values.type));
    return {to_host(values), seconds, extra_bytes, accumulator.variant()};
  }

  /// Runs a strategy and notes its error, or notes why it does not apply.
  std::optional<Trial> attempt(Record& record, int threads) const {
    StrategyFigures& figures = record.figures;
    i64& peak_bytes = record.peak_bytes;
    if (!figures.applies()) return std::nullopt;
    const Settings chosen = settings(figures.strategy, threads);
    const ResultPlan& result = experiment_.result;
    try {
      validate(result.workload, chosen);
      const i64 bytes = memory_needed(result.workload, chosen, result.rows, result.rows, result.like);
      if (bytes > experiment_.room) {
        throw MemoryError(
            fmt::format("needs {} of memory, and {} is left", format_bytes(bytes), format_bytes(experiment_.room)));
      }
      // Over many decades, what `exact` took exceeds any estimate.
      make_room(bytes + exact_.extra_bytes);
      touch_and_free(peak_bytes);
      Trial trial = compute(chosen);
      peak_bytes = std::max(peak_bytes, trial.extra_bytes + trial.values.size() * size_of(trial.values.type));
      trial.digest = digest_of(trial.values);
      Difference difference{.least_divisor = mean_size_};
      difference.add(trial.values.type, trial.values.data.get(), exact_.values.data.get(), trial.values.size());
      figures.max_ulps = std::max(figures.max_ulps, difference.max_ulps);
      figures.max_abs_error = std::max(figures.max_abs_error, difference.max_abs_error);
      figures.max_relative_error = std::max(figures.max_relative_error.value_or(0), difference.max_relative_error);
      return trial;
    } catch (const OptionError& error) {
      figures = {figures.strategy, error.reason};
    } catch (const Error& error) {
      figures = {figures.strategy, error.what()};
    }
    return std::nullopt;
  }

  const Experiment& experiment_;
  const CompareSpec& spec_;
  const Table& table_;
  Progress progress_;
  i64 done_ = 0;
  Uploader uploader_, initial_uploader_;
  /// In the back end's memory.
  std::vector<Rows> rows_;
  Column initial_;
  Trial exact_;
  double mean_size_ = 0;
  std::vector<Record> records_;
};

}  // namespace

Comparison run_trials(const Experiment& experiment, const Table& table, const std::string& activity) {
  return Trials(experiment, table, activity).run();
}

}  // namespace scatter
