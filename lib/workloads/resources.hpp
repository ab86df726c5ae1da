// The threads and memory of an accumulator.
#pragma once

#include "workloads/plan.hpp"

namespace scatter {

Context context_of(const Settings& settings, const Instance* instance);

/// Tells each stage how much of the limit is left to it.
void divide_memory(const Context& context, Plan& plan);

}  // namespace scatter
