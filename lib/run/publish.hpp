// The last step of a run or a merge.
#pragma once

#include "output/writer.hpp"
#include "run/run.hpp"

namespace scatter {

/// Completes the output, whose arrays are written, and the report, and then gives both their names.
/// Fills in the outcome's digests.
void publish(OutputWriter& writer, Outcome& outcome);

}  // namespace scatter
