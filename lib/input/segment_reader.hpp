// Reads the columns of several results from one file, each dataset once.
#pragma once

#include <map>

#include "input/binding.hpp"
#include "input/widen.hpp"

namespace scatter::input {

class SegmentReader {
 public:
  /// All bindings have the same length.
  explicit SegmentReader(std::vector<Binding> bindings);

  /// One batch for each binding, valid until `buffers` is used again.
  std::vector<Rows> read(i64 first, i64 count, Buffers& buffers);

  /// Of all its readers and buffers together.
  [[nodiscard]] BlockReader::Traits traits() const;

 private:
  struct Dataset {
    hdf5::Handle handle{};
    Window window{};
    i64 element_size = 0;
    std::unique_ptr<BlockReader> reader{};
    /// By the column's path.
    std::map<std::string, Widener> columns{};
  };

  std::vector<Binding> bindings_;
  std::map<std::string, Dataset> datasets_;
};

}  // namespace scatter::input
