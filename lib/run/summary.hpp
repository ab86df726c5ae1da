// What a command prints when it ends.
#pragma once

#include <string>

#include "output/sweep.hpp"
#include "run/run.hpp"

namespace scatter {

std::string summary_text(const Outcome& outcome);
std::string summary_text(const Sweep& sweep);
std::string summary_json(const Outcome& outcome);

}  // namespace scatter
