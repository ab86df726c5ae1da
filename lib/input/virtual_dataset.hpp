// Virtual datasets. HDF5 reads fill values in place of a source that it cannot open, so we look first.
#pragma once

#include <filesystem>
#include <vector>

#include "input/block_reader.hpp"

namespace scatter::input {

/// The files that a dataset's sources lie in, at any depth. Throws an Error that names a missing source.
std::vector<std::filesystem::path> source_files(hid_t dataset);

/// Reads a virtual dataset that is a stack of whole rows from its sources, with one of them open at a time.
/// Null for any other dataset.
std::unique_ptr<BlockReader> make_stack_reader(const hdf5::Handle& dataset, const Window& window);

}  // namespace scatter::input
