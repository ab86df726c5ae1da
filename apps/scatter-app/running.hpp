// What run, compare, check and merge have in common.
#pragma once

#include <functional>

#include "commands.hpp"
#include "run/run.hpp"

namespace scatter::app {

/// `own`, then --threads, --force, --json and --quiet.
std::vector<Option> with_running_options(std::vector<Option> own);

/// Does `work` on all ranks, prints its outcome and returns the exit status.
int perform(const Arguments& arguments, const std::function<Outcome(RunOptions, const World&)>& work);

}  // namespace scatter::app
