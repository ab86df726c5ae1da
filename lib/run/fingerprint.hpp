// Tells whether saved accumulators belong to a job and its input.
#pragma once

#include <string>

#include "input/input.hpp"

namespace scatter {

/// Parts may come from copies of the input on other machines, whose times differ.
enum class FileTimes : bool { ignored, included };

/// A hash of the job's results and of each input's name, size, rows and sampled bytes. Keys that cannot
/// change a bit, such as `memory`, are left out.
std::string fingerprint_of(const Job& job, const Input& input, FileTimes times);

}  // namespace scatter
