// A job's rows, from its HDF5 files. docs/input.md is the manual.
#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "input/files.hpp"
#include "job/job.hpp"

namespace scatter {

/// The files that `input` names, in order, with all pieces of a snapshot if a result has `particles`.
std::vector<std::filesystem::path> input_files(const Job& job);

/// Rows of one file that some results take together. In the order of the segments, each result sees
/// its rows in order.
struct Segment {
  struct Use {
    /// A position in `Job::results`.
    std::size_t result = 0;
    /// The path of the species' group, or of the root.
    std::string group{};
    /// The number, among all of that result's rows, of the segment's first row.
    i64 first_row = 0;
    /// Weights and values without rows, of the types or constants that reading gives.
    Rows like{};
    /// As `first_row`, among the rows of its step.
    i64 first_row_in_step = 0;
  };

  /// A position in `Input::files`.
  std::size_t file = 0;
  /// As the job spells it; empty without `particles`.
  std::string species{};
  /// Never 0.
  i64 rows = 0;
  std::vector<Use> uses{};
  /// Buffer bytes that reading takes for each row, and besides those whatever the count, on all threads together.
  i64 bytes_per_row = 0;
  i64 fixed_bytes = 0;
  /// Rows in the tallest HDF5 chunk; 0 if there are no chunks. Any range reads well; multiples read best.
  i64 chunk_rows = 0;
  /// A position in `Job::series`, or 0. Segments come step by step.
  std::size_t step = 0;
};

/// Looks at every file when it is made, and keeps at most one open. Only `read` and `read_initial` need Kokkos.
class Input {
 public:
  /// Checks all columns, and fills in what `job` leaves to the input: `components`; a scatter's `dtype`, and
  /// its `size` if `initial` is a dataset; a histogram's `weighted` and `pick`; a deposit's `dimensions` and box;
  /// units; the `series`. Automatic `range` and `size` remain. Column specs stay as typed, so the job's text runs
  /// again.
  explicit Input(Job& job);
  Input(Input&&) noexcept;
  ~Input();

  [[nodiscard]] const std::vector<std::filesystem::path>& files() const;
  /// Those, and then the other files that hold rows, as they were before any was read.
  [[nodiscard]] const std::vector<input::SourceFile>& sources() const;
  /// Throws an Error if a source has changed since. Call it before anything is made of the rows.
  void require_unchanged() const;
  /// A line for each way in which a column's values differ from the stored numbers.
  [[nodiscard]] const std::set<std::string>& decodings() const;
  /// What the user may not expect of this input.
  [[nodiscard]] const std::vector<std::string>& notes() const;
  [[nodiscard]] const std::vector<Segment>& segments() const;
  [[nodiscard]] i64 rows(std::size_t result) const;

  /// Rows [first, first + count) of a segment: one batch for each of its `uses`, in host memory that the
  /// next call reuses. `count` is set, and a species' default positions and weights are included. So are the rows'
  /// numbers, as the operand, for a result that gives them.
  std::vector<Rows> read(std::size_t segment, i64 first, i64 count);

  /// The same with only the keys, and what decides whether a row takes part. The batch of a result that is not
  /// `wanted` has no columns.
  std::vector<Rows> read_keys(std::size_t segment, i64 first, i64 count, const std::vector<bool>& wanted);

  /// The length of a result's `initial` dataset; -1 if `initial` is a number or absent.
  [[nodiscard]] i64 initial_rows(std::size_t result) const;
  /// Part of that dataset, in host memory that the next call reuses.
  Column read_initial(std::size_t result, i64 first, i64 count);

  /// "FILE, DATASET" for `RowError::column`. The row in that file is `first` plus `RowError::row`.
  [[nodiscard]] std::string column_name(std::size_t segment, std::size_t result, int column) const;

  /// Closes the open file and frees the buffers. A later `read` starts afresh.
  void release();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace scatter
