// Boxes of a dataset, with the bytes that the file holds: nothing is converted here.
#pragma once

#include <memory>

#include "input/storage/window.hpp"

namespace scatter::input {

class BlockReader {
 public:
  struct Traits {
    /// Ranges of rows read best if they are multiples of this; 0 if that does not matter.
    i64 chunk_rows = 0;
    /// Memory of its own, for each row of a range and regardless of it.
    i64 bytes_per_row = 0, fixed_bytes = 0;
  };

  BlockReader() = default;
  BlockReader(const BlockReader&) = delete;
  BlockReader& operator=(const BlockReader&) = delete;
  virtual ~BlockReader() = default;

  /// `box` holds consecutive rows of the reader's window, and is not empty.
  virtual void read(const Box& box, const Target& target) = 0;

  Traits traits{};
};

/// The fastest reader that suits the dataset's storage.
std::unique_ptr<BlockReader> make_block_reader(const hdf5::Handle& dataset, const Window& window);

// The readers to choose from. All but the last give null for storage that they cannot read.

/// Contiguous data, in the HDF5 file or in external raw files, on all threads.
std::unique_ptr<BlockReader> make_contiguous_reader(const hdf5::Handle& dataset);
/// Chunks whose filters `Decoder` knows, on all threads.
std::unique_ptr<BlockReader> make_chunk_reader(const hdf5::Handle& dataset, const Window& window);
/// A virtual dataset that stacks its sources along the first axis, with one of them open at a time.
std::unique_ptr<BlockReader> make_stack_reader(const hdf5::Handle& dataset, const Window& window);
/// Anything, by HDF5 on one thread.
std::unique_ptr<BlockReader> make_library_reader(const hdf5::Handle& dataset, const Window& window);

/// The library's reader, behind one that keeps it from decoding large chunks again and again, if it would.
std::unique_ptr<BlockReader> in_layers(std::unique_ptr<BlockReader> reader, const hdf5::Handle& dataset,
                                       const Window& window);

/// Whether HDF5 must convert the type on its way into memory, where parts of it become pointers.
bool has_pointers(hid_t type);

}  // namespace scatter::input
