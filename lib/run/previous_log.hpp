// `previous` values so far. The output file is lost when a run stops, so checkpoints need their own copy.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <scatter/accumulator.hpp>

#include "hdf5/handle.hpp"

namespace scatter {

class PreviousLog {
 public:
  /// The rows wait in a nameless file beside the checkpoint.
  PreviousLog(const std::filesystem::path& checkpoint, const ScatterOptions& options);

  void append(const Array& rows);
  void save(hid_t group);
  /// Passes on what `save` wrote, block by block with `first` set.
  void replay(hid_t group, const std::function<void(const Array&)>& sink) const;

 private:
  void in_blocks(i64 rows, const std::function<void(const Array&)>& visit) const;
  void check_stream() const;

  std::filesystem::path checkpoint_;
  ScatterOptions options_;
  std::fstream stream_;
  i64 rows_ = 0;
};

}  // namespace scatter
