// A histogram's edges, and the tables that find a bin among them.
#pragma once

#include <string>
#include <vector>

#include "workloads/plan.hpp"

namespace scatter {

/// The edges of an axis, or an OptionError under `key`.
std::vector<double> checked_edges(const Axis& axis, const std::string& key);

/// Gives the plan's map the axes for its edges and categories, if it has any. Returns the tables, which must outlive
/// the map.
std::vector<Buffer> attach_edges(const Context& context, Plan& plan);

}  // namespace scatter
