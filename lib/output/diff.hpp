// Compares two output files by their arrays, in bounded memory.
#pragma once

#include <filesystem>
#include <string>

#include "output/difference.hpp"

namespace scatter {

struct DiffReport {
  /// Whether both files have the same arrays, within the tolerance.
  bool same = true;
  /// A line for each result or differing array, then what differed between the two runs.
  std::string text{};
};

DiffReport diff_outputs(const std::filesystem::path& first, const std::filesystem::path& second,
                        Tolerance tolerance = {});

}  // namespace scatter
