// Decides what to draw of a result.
#pragma once

#include <string>

#include "job/job.hpp"
#include "report/projection.hpp"

namespace scatter::report {

struct Pictures {
  std::string svg{};
  /// Plain sentences on what the pictures leave out or merge.
  std::string caption{};
  /// Whether they are three views of each component, which belong side by side.
  bool in_threes = false;
  Tally all_cells{};
};

/// `group` is the result's in the output file.
Pictures draw_result(hid_t group, const ResultSpec& spec);

}  // namespace scatter::report
