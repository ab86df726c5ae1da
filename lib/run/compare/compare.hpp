// Times the strategies on one result's rows, and sees whether their bits hold. docs/compare.md has the method.
#pragma once

#include "output/comparison.hpp"
#include "run/plan.hpp"

namespace scatter {

/// The thread counts that a comparison times, rising.
std::vector<int> thread_counts(const RunPlan& plan);

/// Throws unless each result's rows fit in memory beside its `exact` accumulators.
void check_room_to_compare(RunPlan& plan, Input& input);

Comparison compare_strategies(const RunPlan& plan, Input& input, std::size_t result, bool show_progress);

}  // namespace scatter
