// What `compare` measured.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <scatter/options.hpp>
#include <string>
#include <vector>

#include "core/numbers.hpp"

namespace scatter {

struct StrategyFigures {
  Strategy strategy = Strategy::exact;
  /// Why the strategy does not apply. If this is set, the rest is not.
  std::string not_applicable{};
  std::string variant{};
  /// The median, the least and the greatest time.
  double seconds = 0, seconds_min = 0, seconds_max = 0;
  double rows_per_second = 0;
  i64 extra_bytes = 0;
  /// Different bit patterns seen; empty where the trial was skipped.
  std::optional<int> distinct_repeats{}, distinct_threads{}, distinct_shuffles{};
  u64 max_ulps = 0;
  double max_abs_error = 0;

  [[nodiscard]] bool reproducible() const {
    return not_applicable.empty() && distinct_repeats.value_or(1) == 1 && distinct_threads.value_or(1) == 1 &&
           distinct_shuffles.value_or(1) == 1;
  }
};

/// The figures of one result.
using Comparison = std::vector<StrategyFigures>;

/// An object with one member for each strategy, as in `--json` and in the output file.
nlohmann::ordered_json comparison_to_json(const Comparison& comparison);
std::string comparison_to_text(const Comparison& comparison);
Comparison comparison_from_text(const std::string& text);

/// Such as "12.5 ms".
std::string seconds_text(double seconds);

/// A table's cells as text, the headings first. A strategy that does not apply has two: name and reason.
std::vector<std::vector<std::string>> comparison_table(const Comparison& comparison);

/// A line for under the table that helps to read this workload's errors, or nothing.
std::string comparison_note(const Workload& workload);

/// A sentence that names the fastest strategy and the fastest reproducible one.
std::string comparison_verdict(const Comparison& comparison);

}  // namespace scatter
