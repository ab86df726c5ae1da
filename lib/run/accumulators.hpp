// A job's accumulators for one step, spread over the ranks.
#pragma once

#include <optional>
#include <vector>

#include "output/writer.hpp"
#include "run/plan.hpp"
#include "run/state_file.hpp"

namespace scatter {

class Accumulators {
 public:
  Accumulators(const RunPlan& plan, std::size_t step, const World& world);

  Accumulator& operator[](std::size_t result) { return *accumulators_[result]; }

  /// Adds a saved state, which any number of ranks may have written.
  void load(const StateFile& file);

  /// Hands the state to rank 0's `file`, and keeps it. Collective.
  void save(std::optional<StateWriter>& file);

  /// Finishes a result, hands its arrays to rank 0's `writer`, and frees it. Rank 0 adds its counts to `totals`.
  /// Collective.
  void finish(std::size_t result, std::optional<OutputWriter>& writer, Counts& totals);

 private:
  /// Moves what all ranks hold of a result that is not divided to rank 0.
  void reduce(std::size_t result);

  const RunPlan& plan_;
  std::size_t step_;
  const World& world_;
  std::vector<std::optional<Accumulator>> accumulators_;
};

}  // namespace scatter
