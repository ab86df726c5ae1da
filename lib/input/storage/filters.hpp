// HDF5's common filters, undone outside the library so that all threads can work.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hdf5/handle.hpp"

struct libdeflate_decompressor;

namespace scatter::input {

struct Filter {
  H5Z_filter_t id = 0;
  std::string name{};
  /// Of `shuffle`.
  std::size_t element_size = 0;
  bool available = true;
};

/// In the order that they were applied in.
std::vector<Filter> filters_of(hid_t dataset);

/// Throws an Error that names a filter which a chunk needs and HDF5 cannot find. Bit k of `skipped` says that
/// filter k was not applied to the chunk.
void require_filters(hid_t dataset, const std::vector<Filter>& filters, unsigned skipped = 0);

/// The same for the dataset's first chunk, so that a job usually fails before its work begins.
void require_filters(hid_t dataset);

/// One thread's means to turn stored chunks back into elements.
class Decoder {
 public:
  static bool knows(const std::vector<Filter>& filters);

  Decoder();

  /// Room for a stored chunk, which `decode` then takes.
  std::byte* receive(std::size_t bytes);

  /// The chunk, of `bytes` bytes: at `place` if that is given, else in memory that the next `receive` reuses.
  /// Bit k of `skipped` says that filter k was not applied. Throws an Error if the chunk is damaged.
  const std::byte* decode(const std::vector<Filter>& filters, unsigned skipped, std::size_t bytes, std::byte* place);

 private:
  std::size_t undo(const Filter& filter, std::span<const std::byte> in, std::span<std::byte> out);

  std::shared_ptr<libdeflate_decompressor> inflater_;
  std::vector<std::byte> current_, spare_;
  std::size_t length_ = 0;
};

}  // namespace scatter::input
