// What a run will do, settled before it accumulates a row.
#pragma once

#include <scatter/accumulator.hpp>
#include <string>
#include <vector>

#include "input/input.hpp"
#include "parallel/allowance.hpp"

namespace scatter {

struct ResultPlan {
  Workload workload{};
  /// With this rank's threads, memory and share.
  Settings settings{};
  /// In the whole input, and in the step that has most.
  i64 rows = 0, step_rows = 0;
  /// Weights and values like those of every segment, if they are all alike.
  std::optional<Rows> like{};
  /// What its accumulators need on one rank.
  i64 bytes = 0;

  /// Whether each rank owns a slab. If not, each has all accumulators and they are summed at the end.
  [[nodiscard]] bool divided() const { return settings.share.count > 1; }

  [[nodiscard]] bool wants_previous() const {
    const auto* scatter = std::get_if<ScatterOptions>(&workload);
    return scatter != nullptr && scatter->previous;
  }
};

/// What one process has to work with.
struct Resources {
  int threads = 1;
  MemoryLimit host{};
  /// The part of `host` that the program itself takes.
  i64 base_bytes = 0;
  /// 0 on a CPU.
  i64 gpu_bytes = 0;

  /// What is left for accumulators, wherever they live.
  [[nodiscard]] i64 room() const { return gpu_bytes > 0 ? gpu_bytes : host.bytes - base_bytes; }
};

struct RunPlan {
  Job job{};
  /// Whether accumulators go to a part or a checkpoint, or come from one.
  bool stores_state = false;
  Resources resources{};
  std::vector<ResultPlan> results{};
  /// The most rows that a rank reads at once.
  i64 chunk_rows = 1;
  /// Host memory on one rank, everything included.
  i64 bytes_needed = 0;
};

/// Call it once Kokkos runs. Collective, and but for `threads` the same on all ranks.
Resources measure_resources(const Job& job, int threads, const World& world);

/// Fills in the plan's results, chunk size and memory from its job, or refuses a job that cannot fit.
/// `rows` has one count for each result. Collective.
void fit_to_memory(RunPlan& plan, const std::vector<i64>& rows, const std::vector<Segment>& segments,
                   const World& world);

}  // namespace scatter
