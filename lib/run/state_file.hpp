// Unfinished accumulators on disk: a shard's part, or a checkpoint. docs/batch.md defines the layout.
#pragma once

#include <filesystem>
#include <functional>
#include <scatter/accumulator.hpp>
#include <string>
#include <vector>

#include "job/job.hpp"
#include "output/atomic_file.hpp"

namespace scatter {

struct StateHeader {
  /// "part" or "checkpoint".
  std::string role{};
  /// With everything that the input decides filled in.
  Job job{};
  std::string fingerprint{};
  std::vector<std::filesystem::path> inputs{};
  Share shard{};
  /// The accumulators hold the shard's rows up to here.
  i64 position = 0;

  struct Result {
    /// In the whole input, and taken from a checkpoint.
    i64 rows = 0, rows_resumed = 0;
    /// Among how many ranks the accumulators were divided.
    int shares = 1;
    /// In a checkpoint, of the steps that are finished.
    Counts finished{};
  };
  std::vector<Result> results{};

  /// All files that hold rows, and the name, size and time of each. Release 0.1.0 wrote neither.
  std::vector<std::filesystem::path> sources{};
  std::vector<std::string> source_stamps{};
  /// As `Input::decodings` lists them. That release decoded nothing.
  std::vector<std::string> decodings{};
  /// The steps from which on, and before which, there are accumulators.
  i64 first_step = 0, end_step = 1;
};

/// The first stamps in which two states differ, if both have stamps.
std::optional<std::pair<std::string, std::string>> differing_source(const StateHeader& a, const StateHeader& b);

/// Nothing appears at the path before `commit`.
class StateWriter {
 public:
  StateWriter(const std::filesystem::path& path, const StateHeader& header);

  /// Pieces come step by step, and then result by result.
  void add(std::size_t step, std::size_t result, int share, const Piece& piece);
  /// The group of a result, for further datasets.
  [[nodiscard]] hdf5::Handle group(std::size_t result) const;
  /// The same, once it holds all pieces so far.
  [[nodiscard]] hdf5::Handle flushed_group(std::size_t result);
  /// Takes the pieces of one step from a result's group in another state.
  void copy(std::size_t step, std::size_t result, hid_t other);
  void commit();

 private:
  void append(const char* dataset, std::span<const i64> words) const;
  void flush();

  AtomicHdf5File file_;
  std::size_t step_ = 0, result_ = 0;
  std::vector<i64> table_, words_;
};

/// Keeps no file open, so that there can be thousands.
class StateFile {
 public:
  /// Throws unless the file is a state of this role, in a version that this release knows.
  /// `overrides` apply to its job, as those of --set do.
  StateFile(std::filesystem::path path, const std::string& role, const std::vector<std::string>& overrides = {});

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const StateHeader& header() const { return header_; }
  [[nodiscard]] hdf5::Handle group(std::size_t result) const;

  /// Reads the pieces that `wanted` chooses by their share and stage, and passes them on.
  void read(std::size_t step, std::size_t result, const std::function<bool(i64 share, i64 stage)>& wanted,
            const std::function<void(const Piece&)>& sink) const;

 private:
  std::filesystem::path path_;
  StateHeader header_;
};

/// "out.h5" becomes "out.2-of-8.h5".
std::filesystem::path shard_path(const std::filesystem::path& path, const Share& shard);

}  // namespace scatter
