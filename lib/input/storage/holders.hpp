// The files that a dataset's numbers come from, and whether they hold all that the dataset promises.
#pragma once

#include <filesystem>
#include <vector>

#include "input/storage/box.hpp"

namespace scatter::input {

struct Holder {
  std::filesystem::path file{};
  /// An external raw file, as opposed to an HDF5 file.
  bool raw = false;
  /// Which of its numbers are meant, in a form that is equal for the same ones. Empty for a virtual dataset's own file.
  std::string part{};
};

/// The sources at any depth, the raw files, and last the dataset's own file.
/// Throws an Error if a part of `box` is in none of them, or if a filter that it needs is missing.
std::vector<Holder> holders_of(hid_t dataset, const Box& box);

}  // namespace scatter::input
