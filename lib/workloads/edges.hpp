// A histogram's edges, and the tables that find a bin among them.
#pragma once

#include <string>
#include <vector>

#include "core/launch.hpp"
#include "mapping/maps.hpp"

namespace scatter {

/// The edges of an axis, or an OptionError under `key`.
std::vector<double> checked_edges(const Axis& axis, const std::string& key);

/// An axis for kernels. Its tables live in `storage`.
BinAxis make_bin_axis(const Context& context, const std::vector<double>& edges, std::vector<Buffer>& storage);

}  // namespace scatter
