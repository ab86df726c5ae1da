// Boils an array of any size down to pictures of a few hundred points a side.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "hdf5/handle.hpp"

namespace scatter::report {

/// The finite values among some cells.
struct Tally {
  double sum = 0;
  double count = 0;
  double least = std::numeric_limits<double>::infinity();
  double greatest = -std::numeric_limits<double>::infinity();

  void add(const Tally& other) {
    sum += other.sum;
    count += other.count;
    least = other.least < least ? other.least : least;
    greatest = other.greatest > greatest ? other.greatest : greatest;
  }
};

/// An axis that a picture keeps. Each of its pixels takes `step` cells, the last maybe fewer.
struct KeptAxis {
  std::size_t axis = 0;
  i64 cells = 1;
  i64 step = 1;

  [[nodiscard]] i64 pixels() const { return ceil_div(cells, step); }
};

/// One component of an array, seen along all axes but one or two.
struct Projection {
  std::vector<KeptAxis> kept{};
  i64 component = 0;
  /// If set, it sees only this position on the first axis.
  std::optional<i64> frame{};
  /// Row-major over the kept axes.
  std::vector<Tally> pixels{};
};

/// Fills the projections in one pass over `dataset`, whose axes after the first `axes` together number the
/// components. Returns the tally of all cells.
Tally project(hid_t dataset, std::size_t axes, std::vector<Projection>& projections);

}  // namespace scatter::report
