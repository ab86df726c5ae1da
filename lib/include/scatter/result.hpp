// What an Accumulator hands out.
#pragma once

#include <cstdint>
#include <memory>
#include <scatter/column.hpp>
#include <span>
#include <vector>

namespace scatter {

/// A row-major array in the back end's memory. Copies share the data.
struct Array {
  std::shared_ptr<std::byte> data{};
  Type type = Type::float64;
  std::vector<std::int64_t> shape{};
  /// With a `Share`, the array is rows [first, first + shape[0]) of one that has `whole` rows.
  std::int64_t first = 0;
  std::int64_t whole = 0;

  [[nodiscard]] std::int64_t size() const {
    std::int64_t count = shape.empty() ? 0 : 1;
    for (const std::int64_t extent : shape) count *= extent;
    return count;
  }
};

/// What happened to the rows.
struct Counts {
  std::int64_t rows = 0;
  std::int64_t cut = 0;                               ///< failed `where`
  std::int64_t skipped = 0;                           ///< by `Nan::skip`
  std::int64_t outside = 0;                           ///< a dropped index, or a coordinate in no bin
  std::vector<std::int64_t> below{}, above{}, nan{};  ///< for each axis of a histogram
  double weight_lost = 0;                             ///< through a deposit's open boundaries
  std::int64_t missing = 0;                           ///< marked in `Rows::missing`
  /// What stays inside a grid that has an open boundary, or the total that a histogram's density is divided by.
  /// NaN after loading a state that did not count it.
  double weight_kept = 0;

  [[nodiscard]] std::int64_t dropped() const { return missing + cut + skipped + outside; }
};

struct Result {
  Array values{};
  Array sum_weights_squared{};  ///< of a weighted histogram
  /// With `flow`: faces 2a and 2a + 1 lie below and above axis a. A face spans the bins of the axes
  /// before a, and the bins and flow bins of those after it.
  std::vector<Array> flow{}, flow_weights_squared{};
  Counts counts{};
  /// With `HistogramOptions::counts`: the rows in each bin, as int64. Absent after loading a state without them.
  Array bin_counts{};
};

/// How the updates of some rows fall on the cells. A row updates one cell, or each point of its stencil.
struct Contention {
  std::int64_t updates = 0;
  std::int64_t cells_touched = 0;
  std::int64_t hottest = 0;  ///< the updates of the busiest cell
};

/// A run of unfinished accumulators, in host memory. docs/output.md defines the fields.
struct Piece {
  std::int64_t stage = 0;
  std::int64_t channel = 0;
  std::int64_t first = 0;
  std::int64_t exponent = 0;
  std::span<const std::int64_t> words{};
};

}  // namespace scatter
