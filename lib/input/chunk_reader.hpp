// Chunked datasets, decoded on all threads.
#pragma once

#include "input/block_reader.hpp"

namespace scatter::input {

/// Null unless the dataset has one or two dimensions, chunks, and only filters that `Decoder` knows.
std::unique_ptr<BlockReader> make_chunk_reader(const hdf5::Handle& dataset, const Window& window);

}  // namespace scatter::input
