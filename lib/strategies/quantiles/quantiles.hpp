// Exact quantiles of the values in each slot.
#pragma once

#include <vector>

#include "strategies/engine.hpp"

namespace scatter {

struct Quantiles {
  /// Entries name their cell by 31 bits.
  static constexpr i64 kMostCells = i64{1} << 30;

  std::vector<double> q;
  /// The mean of the two middle values, which rounds in another way than q = 0.5.
  bool is_median = false;
  bool weighted = false;
  /// Sorts each cell's values, where selecting some would do.
  bool sorts = false;
  int components = 1;
};

/// The recipe has two float64 fields: each component's quantiles, and the count of the slot's rows.
std::unique_ptr<Engine> make_quantiles(const Context& context, const Recipe& recipe, const Quantiles& what);
i64 bytes_for_quantiles(const Schedule& schedule, const Recipe& recipe, const Quantiles& what, const Demand& demand);

}  // namespace scatter
