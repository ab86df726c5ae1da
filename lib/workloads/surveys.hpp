// Passes over rows that add nothing: who needs them, and how far their keys reach.
#pragma once

#include "workloads/plan.hpp"

namespace scatter {

/// For each of `shares` shares, the rows that reach it. Counts the rows, and rejects wrong ones.
std::vector<std::vector<u32>> route_rows(const Context& context, const Plan& plan, Source rows, int shares);

std::vector<std::array<double, 2>> extents_of(const Context& context, const Source& rows);

}  // namespace scatter
