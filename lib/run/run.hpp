// Runs, checks and merges jobs. Call these inside `World::together`, once Kokkos has started.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "output/comparison.hpp"
#include "output/overview.hpp"
#include "run/plan.hpp"

namespace scatter {

struct RunOptions {
  int threads = 1;
  std::optional<Share> shard{};
  /// Replace files that would otherwise be kept, and merge parts whose inputs differ.
  bool force = false;
  bool show_progress = false;
  /// A sweep does not, so it need not mind what is at the output's path.
  bool writes_output = true;
};

struct ResultOutcome {
  Counts counts{};
  i64 rows_resumed = 0;
  std::string digest{};
  Overview overview{};
  std::optional<Comparison> comparison{};
};

/// Complete on rank 0; the others know `status`.
struct Outcome {
  enum class Status : std::uint8_t { done, checked, part, stopped };

  Status status = Status::done;
  RunPlan plan{};
  std::vector<std::filesystem::path> inputs{};
  /// The output, the part, or the checkpoint of a stopped run.
  std::filesystem::path file{};
  /// Whether the output or the part takes the place of an earlier file.
  bool replaces = false;
  int ranks = 1;
  /// Of the job or shard: its rows, and those that are accumulated.
  i64 rows = 0, rows_done = 0;
  double seconds = 0;
  /// Only when `done`.
  std::vector<ResultOutcome> results{};
  std::vector<std::string> notes{};
};

Outcome run_job(Job job, const RunOptions& options, const World& world);

/// Everything that `run_job` does before it accumulates. Writes nothing.
Outcome check_job(Job job, const RunOptions& options, const World& world);

/// `overrides` may set `memory`, `compression` and `report`.
Outcome merge_parts(const std::vector<std::filesystem::path>& parts, const std::filesystem::path& output,
                    const std::vector<std::string>& overrides, const RunOptions& options, const World& world);

}  // namespace scatter
