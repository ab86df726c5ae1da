// Raw files that hold a dataset's bytes. HDF5 reads zeros past the end of one, so we look first.
#pragma once

#include <filesystem>
#include <vector>

#include "hdf5/handle.hpp"

namespace scatter::input {

struct ExternalFile {
  std::filesystem::path path{};
  /// The dataset's next `bytes` lie at `offset` in it.
  i64 offset = 0, bytes = 0;
};

/// None for any other storage. Throws an Error that names a file which is missing or too short.
std::vector<ExternalFile> external_files(hid_t dataset);

}  // namespace scatter::input
