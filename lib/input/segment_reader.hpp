// Reads the columns of several results from one file, each dataset once.
#pragma once

#include <map>

#include "expression/program.hpp"
#include "input/binding.hpp"
#include "input/widen.hpp"

namespace scatter::input {

/// The first row of an integer column that is not 0, and its value. An absent column has none.
std::optional<std::pair<i64, i64>> first_nonzero(const Column& column, i64 rows);

class SegmentReader {
 public:
  /// All bindings have the same length.
  explicit SegmentReader(std::vector<Binding> bindings);

  /// One batch for each binding, valid until `buffers` is used again.
  std::vector<Rows> read(i64 first, i64 count, HostBuffers& buffers);

  /// Of all its readers and buffers together.
  [[nodiscard]] BlockReader::Traits traits() const;

 private:
  /// Columns of one dataset that are read together.
  struct Block {
    RowReader reader;
    std::vector<std::pair<std::string, Widener>> columns{};
  };

  std::vector<Binding> bindings_;
  expression::Program program_;
  std::vector<Block> blocks_;
};

}  // namespace scatter::input
