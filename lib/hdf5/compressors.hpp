// Common compression filters that HDF5 does not bring.
#pragma once

#include <hdf5.h>

#include <cstddef>
#include <span>

namespace scatter::hdf5 {

inline constexpr H5Z_filter_t kLzfFilter = 32000;
inline constexpr H5Z_filter_t kBloscFilter = 32001;
inline constexpr H5Z_filter_t kZstandardFilter = 32015;

struct Compressor {
  H5Z_filter_t id;
  const char* name;
  /// Returns the bytes that it wrote, or 0 if the data are invalid or `out` is too small. Any thread may call it.
  std::size_t (*decompress)(std::span<const std::byte> in, std::span<std::byte> out);
  /// No valid `in` gives more bytes than this.
  std::size_t (*most_bytes)(std::span<const std::byte> in);
};

/// Null if the filter is none of them.
const Compressor* find_compressor(H5Z_filter_t id);

/// Lets HDF5 itself read through these filters. It cannot write with them.
void register_compressors();

}  // namespace scatter::hdf5
