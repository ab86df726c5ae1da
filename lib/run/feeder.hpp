// Reads chunks and gives them to the accumulators.
#pragma once

#include <functional>
#include <optional>

#include "run/accumulators.hpp"
#include "run/rounds.hpp"
#include "run/router.hpp"

namespace scatter {

class Feeder {
 public:
  /// Called on rank 0 with `previous` values in host memory, in row order. `first` is set.
  using PreviousSink = std::function<void(std::size_t result, const Array& rows)>;

  Feeder(const RunPlan& plan, const World& world, Input& input, Accumulators& accumulators, PreviousSink previous);
  Feeder(const Feeder&) = delete;
  Feeder& operator=(const Feeder&) = delete;
  ~Feeder();

  /// Applies each `initial` once over all ranks.
  void start();

  /// One round. A GPU may still be working on return. Collective.
  void feed(const Chunk& chunk);
  void wait();

  /// Ends a pass over a step's rows. Returns whether some result needs them again, and then feeds only those.
  /// Collective.
  bool next_pass();

 private:
  /// Runs `work`, and names the file, dataset and row of a RowError.
  void naming_rows(const Chunk& chunk, std::size_t result, const std::function<void()>& work) const;

  const RunPlan& plan_;
  const World& world_;
  Input& input_;
  Accumulators& accumulators_;
  PreviousSink previous_;
  Uploader uploader_;
  Router router_;
  /// The results that were submitted `submitted_chunk_` and not yet waited for.
  std::vector<std::size_t> submitted_;
  Chunk submitted_chunk_;
  /// Whether each result takes the rows of this pass.
  std::vector<bool> wanted_;
};

}  // namespace scatter
