// What a result's axes and values mean, whatever its kind.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hdf5/handle.hpp"
#include "job/job.hpp"

namespace scatter::report {

/// A curve has at most this many steps. Beyond that, each stands for several cells.
inline constexpr i64 kMostSteps = 1024;

struct SubjectAxis {
  std::string title;
  /// The lower edge of a cell; it may be infinite.
  std::function<double(i64)> edge;
  bool log = false;
  bool whole = false;
  /// The id of each cell, on an axis of categories.
  std::function<std::string(long long)> category{};
};

struct Subject {
  /// Without the axes of components and quantiles.
  std::vector<SubjectAxis> axes{};
  std::string quantity{};
  /// Whether a projection is a sum. If not, it is the mean of the finite cells.
  bool additive = true;
  /// Whether a cell that no row reaches holds zero.
  bool zero_is_empty = true;
  /// The standard error of each bin of a small weighted histogram with one axis; else empty.
  std::vector<double> errors{};
  /// Added to what a heat map shows, so that a contrast can take a logarithm.
  double shift = 0;
  bool to_scale = false;
  /// The numbers of the steps of a series, whose axis then comes first.
  std::vector<i64> steps{};
  /// The fractions along a last axis of quantiles, if there is one.
  std::vector<double> q{};
};

/// `group` is the result's in the output file, and must stay open.
Subject subject_of(hid_t group, const ResultSpec& spec);

}  // namespace scatter::report
