// Automatic `range`, `size` and `categories`, which take a pass over the input of their own.
#pragma once

#include <optional>
#include <string>

#include "run/plan.hpp"

namespace scatter {

/// The key of a result's first automatic value, such as "size" or "axes.0.range".
std::optional<std::string> automatic_key(const ResultSpec& result);

/// Fills in every automatic value of the plan's job. Collective.
void find_automatic_values(RunPlan& plan, Input& input, const World& world, bool show_progress);

/// Takes them from an earlier run of the same job on the same input instead. Its text has no automatic categories.
void copy_automatic_values(Job& job, const Job& earlier);

}  // namespace scatter
