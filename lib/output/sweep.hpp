// What `sweep` measured, and its forms as a table.
#pragma once

#include "output/comparison.hpp"
#include "text/text.hpp"

namespace scatter {

/// A key and the values that it takes, as typed.
struct Variation {
  std::string key{};
  std::vector<std::string> values{};
};

/// One combination of the varied values.
struct SweepCase {
  /// The value of each variation.
  std::vector<std::string> values{};
  /// By the name of the result, in the job's order.
  std::vector<std::pair<std::string, Comparison>> results{};
  /// Why some or all results are missing.
  std::string failure{};

  /// Null if the case lacks that result.
  [[nodiscard]] const Comparison* find(const std::string& result) const;
};

struct Sweep {
  /// The job, or empty for the sweep that makes its own rows.
  std::string job{};
  /// A sentence on what was compared.
  std::string subject{};
  std::vector<Variation> variations{};
  /// The last variation changes fastest.
  std::vector<SweepCase> cases{};

  [[nodiscard]] std::vector<std::string> result_names() const;
};

/// A line for each case, result, strategy and thread count. No cell can be taken for a formula.
std::string sweep_csv(const Sweep& sweep);

/// Where the times of `sweep_table` were taken, as in "on 4 threads".
std::string timed_on(const Sweep& sweep, const std::string& result);

/// A row for each case: its values, each strategy's time at the highest thread count, and the fastest.
TextTable sweep_table(const Sweep& sweep, const std::string& result);

}  // namespace scatter
