// What a histogram computes from the values in a bin. Each statistic is a file in statistics/.
#pragma once

#include "workloads/plan.hpp"

namespace scatter {

struct StatisticEntry {
  /// Adds the stages, and sets the type and any last axes. The plan has its slots and its map.
  void (*plan)(const HistogramOptions&, Strategy, Plan&);
  /// The values of all slots, from the cells of those stages.
  Array (*values)(const HistogramOptions&, const Finishing&);
};

#define SCATTER_DECLARATION(enumerator, spelling, definition) extern const StatisticEntry definition;
SCATTER_STATISTICS(SCATTER_DECLARATION)
#undef SCATTER_DECLARATION

/// What a row adds to the sum of its bin's values.
inline Term summed_term(const HistogramOptions& options) {
  return options.weighted ? Term::weighted_value : Term::value;
}

}  // namespace scatter
