// Compares strategies at each combination of some settings.
#pragma once

#include <filesystem>
#include <optional>

#include "output/sweep.hpp"
#include "run/run.hpp"

namespace scatter {

struct SweepRequest {
  /// Without a job, the sweep makes its own scatters.
  std::optional<std::filesystem::path> job{};
  /// Each is "dotted.key=value", and "dotted.key=a,b,c".
  std::vector<std::string> overrides{}, varied{};
  std::filesystem::path folder{};
};

class Sweeper {
 public:
  /// Checks every case as far as it can without its input, and needs no Kokkos. Throws a UsageError.
  explicit Sweeper(SweepRequest request);

  /// The highest thread count that a case lists, or 1.
  [[nodiscard]] int most_threads() const { return most_threads_; }

  /// Runs the cases and writes the two files. A case that fails is noted, unless all do.
  const Sweep& run(const RunOptions& options, const World& world);

  [[nodiscard]] std::filesystem::path page_path() const { return request_.folder / "sweep.html"; }
  [[nodiscard]] std::filesystem::path csv_path() const { return request_.folder / "sweep.csv"; }

 private:
  [[nodiscard]] std::vector<std::string> overrides_of(const SweepCase& one) const;
  void check_paths(bool force) const;
  void run_case(SweepCase& one, RunOptions options, const World& world) const;

  SweepRequest request_;
  Sweep sweep_;
  int most_threads_ = 1;
};

}  // namespace scatter
