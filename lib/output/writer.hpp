// Writes the output file. docs/output.md defines its layout.
#pragma once

#include <filesystem>
#include <memory>
#include <scatter/accumulator.hpp>
#include <string>
#include <vector>

#include "hdf5/handle.hpp"
#include "job/job.hpp"
#include "output/comparison.hpp"
#include "output/overview.hpp"

namespace scatter {

/// How a file came about, beyond its job.
struct Provenance {
  std::vector<std::filesystem::path> inputs{};
  int threads = 1;
  int ranks = 1;
};

/// The arrays of a `Result`.
enum class Field : std::uint8_t { values, sum_weights_squared, flow, flow_weights_squared, bin_counts };

/// All arrays are in host memory, and `result` is a position in `job.results`. Nothing appears at the
/// output's path before `commit`. Under MPI one rank writes.
class OutputWriter {
 public:
  /// `job` has everything that the input decides filled in.
  OutputWriter(const Job& job, const Provenance& provenance);
  ~OutputWriter();

  /// Appends the next rows of an array, or of its next step, which has `slab.whole` of them in all (0: just these).
  /// `face` is a position in `Result::flow`. A face of axis 0 comes whole.
  void write(std::size_t result, Field field, const Array& slab, std::size_t face = 0);

  /// Appends every array that `arrays` holds.
  void write(std::size_t result, const Result& arrays);

  /// Writes rows from `first_row` on of `previous`, which has `total_rows`, in any order.
  void write_previous(std::size_t result, const Array& rows, i64 first_row, i64 total_rows);

  /// Copies the arrays of the steps so far to a checkpoint's group, and appends them from there.
  void save_steps(std::size_t result, hid_t group) const;
  void restore_steps(std::size_t result, hid_t group);

  /// Adds the attributes and the views for other tools, once the arrays are whole. Returns the digest.
  std::string finish(std::size_t result, const Counts& counts, i64 rows_resumed = 0,
                     const std::optional<Comparison>& comparison = {});

  /// Of the values so far.
  [[nodiscard]] const Overview& overview(std::size_t result) const;

  /// Completes the file under a temporary name, which it returns: a report can be made from it.
  std::filesystem::path close();

  /// Gives the file its name, and writes the side file for ParaView.
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace scatter
