// Takes rows to the ranks that own their cells, when a result is divided.
#pragma once

#include <scatter/accumulator.hpp>
#include <vector>

#include "core/runtime.hpp"
#include "parallel/world.hpp"

namespace scatter {

/// For each rank, the rows of a batch that it must be given.
using Routes = std::vector<std::vector<u32>>;

class Router {
 public:
  explicit Router(const World& world) : world_(world) {}

  /// Sends rows in host memory on their routes, and adds those that arrive in the order of their senders,
  /// which is that of the input. A rank without rows passes empty routes. Collective.
  void deliver(const Rows& rows, const Routes& routes, Accumulator& accumulator);

  /// The `previous` values of the `count` rows last delivered from here. A row that went nowhere has NaN or 0.
  /// Collective.
  Array collect_previous(const ScatterOptions& options, const Routes& routes, i64 count);

 private:
  void pack(const Rows& rows, const Routes& routes);

  const World& world_;
  Uploader uploader_;
  Parcels forms_out_, forms_in_, out_, in_;
  /// Of the last delivery: the rows that each rank sent here, and their `previous` values in the same order.
  std::vector<i64> arrived_;
  std::vector<Array> previous_;
};

}  // namespace scatter
