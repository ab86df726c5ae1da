// Which shares of a divided output need which rows.
#pragma once

#include "workloads/plan.hpp"

namespace scatter {

/// For each of `shares` shares, the rows that reach it. Counts the rows, and rejects wrong ones.
std::vector<std::vector<u32>> route_rows(const Context& context, const Plan& plan, const Batch& rows, int shares);

}  // namespace scatter
