// What `compare` measured, and its form in JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <scatter/options.hpp>
#include <scatter/result.hpp>
#include <string>
#include <vector>

#include "core/numbers.hpp"
#include "hdf5/handle.hpp"

namespace scatter {

/// The seconds that repeated runs took.
struct Timing {
  /// 0 on a GPU, and where a file of the first release does not say.
  int threads = 0;
  double median = 0, least = 0, greatest = 0;
  /// Of the first run at this count. Files do not keep it.
  std::string digest{};
};

/// How many different results came from how many runs. `runs` is 0 where a file of the first release does not say.
struct Agreement {
  int results = 1, runs = 0;
};

struct StrategyFigures {
  Strategy strategy = Strategy::exact;
  /// Why the strategy does not apply. If this is set, the rest is not.
  std::string not_applicable{};
  std::string variant{};
  /// Of its first run.
  std::string digest{};
  /// By rising thread count.
  std::vector<Timing> timings{};
  double rows_per_second = 0;
  i64 extra_bytes = 0;
  /// Empty where the trial was skipped.
  std::optional<Agreement> repeats{}, threads{}, shuffles{};
  u64 max_ulps = 0;
  double max_abs_error = 0;
  /// Relative to the cell, or to the mean size of all cells where that is greater.
  std::optional<double> max_relative_error{};

  [[nodiscard]] bool applies() const { return not_applicable.empty(); }
  /// At the highest thread count.
  [[nodiscard]] const Timing& timing() const { return timings.back(); }
  /// The warm-up is the other of the two runs.
  [[nodiscard]] bool is_timed_once() const { return repeats && repeats->runs == 2; }
  [[nodiscard]] bool reproducible() const;
};

/// The figures of one result.
struct Comparison {
  std::vector<StrategyFigures> strategies{};
  std::optional<Contention> contention{};

  /// Those that apply, the fastest first.
  [[nodiscard]] std::vector<StrategyFigures> ranked() const;
};

/// How many of the first of `ranked` are too close to tell apart: their ranges of times overlap the fastest's.
std::size_t count_leaders(const std::vector<StrategyFigures>& ranked);

/// An object with one member for each strategy, as in `--json` and in the output file.
nlohmann::ordered_json to_json(const std::vector<StrategyFigures>& strategies);
nlohmann::ordered_json to_json(const Contention& contention);

/// As attributes of a result's group in the output file.
void write_comparison(hid_t group, const Comparison& comparison);
std::optional<Comparison> read_comparison(hid_t group);

}  // namespace scatter
