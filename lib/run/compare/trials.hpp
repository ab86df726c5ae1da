// Runs strategies on rows in memory, and notes their times and their bits.
#pragma once

#include "output/comparison.hpp"
#include "run/compare/table.hpp"
#include "run/plan.hpp"

namespace scatter {

struct Experiment {
  ResultPlan result{};
  /// With its thread counts filled in.
  CompareSpec spec{};
  /// In host memory, or a constant, or nothing.
  Column initial{};
  /// The bytes that one run may take, and those that the whole process may.
  i64 room = 0, host_bytes = 0;
};

/// `activity` names the work in the progress, which is not shown if it is empty.
Comparison run_trials(const Experiment& experiment, const Table& table, const std::string& activity);

}  // namespace scatter
