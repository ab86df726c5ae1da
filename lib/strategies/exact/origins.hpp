// Which planes the terms of a sum reach. Origins affect speed and memory, never a result.
#pragma once

#include "strategies/exact/limb_terms.hpp"
#include "strategies/exact/sums.hpp"

namespace scatter {

/// A sample of this many rows stands for a batch.
inline constexpr i64 kSampleRows = 1024;

/// An origin for each channel, at which terms like those of a sample take the fewest planes. With `trust_equal`,
/// weights that are all of one size in the sample take one plane, and three if other sizes follow. Without it, two.
/// Returns false if no row that takes part gave a term to go by.
bool choose_origins(const Context& context, const Recipe& recipe, const Batch& sample, bool trust_equal,
                    std::vector<int>& origins);

/// Sets origins that suit a saved plane, unless there are some. Throws if no plane has its exponent.
void adopt_origins(const Recipe& recipe, const Piece& piece, std::vector<int>& origins);

/// For each channel, the planes that the rows which pass the filter add to.
std::vector<u64> planes_reached(const Context& context, const Recipe& recipe, const Batch& rows,
                                const std::vector<int>& origins);

/// The planes of all channels that ordinary terms take, in columns like those of `payload`.
int ordinary_planes(const Recipe& recipe, const Payload& payload);

}  // namespace scatter
