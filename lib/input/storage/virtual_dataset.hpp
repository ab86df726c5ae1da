// Virtual datasets. HDF5 reads fill values wherever a source is missing or ends too soon, so we look first.
#pragma once

#include <filesystem>
#include <vector>

#include "input/storage/box.hpp"

namespace scatter::input {

struct VirtualSource {
  std::filesystem::path file{};
  std::string dataset{};
  /// The selections in the virtual dataset and in the source.
  hdf5::Handle to{}, from{};

  [[nodiscard]] hdf5::Handle open() const;
};

bool is_virtual(hid_t dataset);

/// None for other storage. Throws an Error that names a source which is missing or too short.
std::vector<VirtualSource> sources_of(hid_t dataset);

/// Throws an Error unless a virtual dataset has a source for every element of `box`.
void require_no_gap(hid_t dataset, const Box& box);

/// How many elements of a selection lie in `box`.
i64 points_in(hid_t selection, const Box& box);

/// The smallest box around the part of a selection that lies in `box`, or around somewhat more.
Box bounds_of(hid_t selection, const Box& box);

}  // namespace scatter::input
