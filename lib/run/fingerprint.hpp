// Tells whether saved accumulators belong to a job and its input.
#pragma once

#include <string>

#include "input/input.hpp"

namespace scatter {

/// A part keeps the times apart, in its stamps, so that `merge --force` can overlook them.
enum class FileTimes : bool { ignored, included };

/// A hash of the job's results, of how columns are decoded, and of each HDF5 input's name, size, rows and sampled
/// bytes. Keys that cannot change a bit, such as `memory`, are left out. Saved states depend on it staying as it is.
std::string fingerprint_of(const Job& job, const Input& input, FileTimes times);

}  // namespace scatter
