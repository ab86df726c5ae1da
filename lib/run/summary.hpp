// What a command prints when it ends.
#pragma once

#include <string>

#include "run/run.hpp"

namespace scatter {

std::string summary_text(const Outcome& outcome);
std::string summary_json(const Outcome& outcome);

}  // namespace scatter
