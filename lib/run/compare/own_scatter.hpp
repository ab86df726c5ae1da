// The scatter that a sweep without a job makes for itself.
#pragma once

#include "output/sweep.hpp"
#include "run/run.hpp"

namespace scatter {

struct OwnScatter {
  /// Takes `slots`, `crowding` and `rows`, and the job keys `compare` and `memory`. Throws a UsageError.
  explicit OwnScatter(const std::vector<std::string>& overrides);

  [[nodiscard]] std::string description(const std::vector<Variation>& variations) const;
  /// Makes the rows and compares the strategies of `job` on them.
  [[nodiscard]] Comparison compare(const RunOptions& options, const World& world) const;

  i64 slots = 1, rows;
  /// The fraction of the rows that go to one slot. The others go to any slot alike.
  double crowding = 0;
  Job job;
};

/// Varies `slots` and `crowding`, unless they are set or varied already.
void add_default_variations(const std::vector<std::string>& overrides, std::vector<Variation>& variations);

}  // namespace scatter
