// Writes to a dataset with HDF5's shuffle and deflate filters, and runs those on all threads.
#pragma once

#include "hdf5/dataset.hpp"

namespace scatter {

/// What each thread takes for chunks of 512 KiB: its compressor, and a chunk before and after.
inline constexpr i64 kCompressionBytesPerThread = 2 * kMiB;

/// Like `hdf5::write_block`. Neither the block nor a chunk may have gaps when the dataset is laid out row by row.
void write_compressed(hid_t dataset, Type type, int level, const hdf5::Shape& start, const hdf5::Shape& count,
                      const void* cells);

}  // namespace scatter
