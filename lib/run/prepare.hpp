// From a job to its plan: every check that can come before the work.
#pragma once

#include "run/rounds.hpp"
#include "run/run.hpp"
#include "run/state_file.hpp"

namespace scatter {

struct Prepared {
  /// Collective.
  Prepared(Job job, const RunOptions& options, const World& world);

  /// The header of a part or a checkpoint that holds the rows up to `position`.
  [[nodiscard]] StateHeader header(const std::string& role, i64 position) const;
  /// Whether another job has put a file at the checkpoint's path since this one began.
  [[nodiscard]] bool checkpoint_is_foreign() const;
  [[nodiscard]] i64 rows_resumed(std::size_t result) const;
  [[nodiscard]] Outcome outcome(Outcome::Status status, i64 position) const;

  RunPlan plan;
  Input input;
  Share shard;
  int ranks;
  /// This job's or shard's rows, and where its work begins: after those in `resumed`.
  RowSpan span;
  i64 start = 0;
  /// The output or the part; and the checkpoint, if there is to be one.
  std::filesystem::path target, checkpoint;
  std::optional<StateFile> resumed;

 private:
  void check_paths(const RunOptions& options) const;
  void open_checkpoint();

  std::string part_fingerprint_, checkpoint_fingerprint_;
};

}  // namespace scatter
