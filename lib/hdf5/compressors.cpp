#include "hdf5/compressors.hpp"

#include <blosc.h>
#include <lzf.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <limits>

#include "hdf5/handle.hpp"

namespace scatter::hdf5 {
namespace {

using Bytes = std::span<const std::byte>;

constexpr std::size_t kLargestChunk = std::numeric_limits<unsigned>::max();

std::size_t from_lzf(Bytes in, std::span<std::byte> out) {
  return lzf_decompress(in.data(), static_cast<unsigned>(in.size()), out.data(), static_cast<unsigned>(out.size()));
}

/// Three bytes of LZF stand for at most 264.
std::size_t most_from_lzf(Bytes in) { return 88 * in.size(); }

std::size_t most_from_blosc(Bytes in) {
  std::size_t bytes = 0;
  return blosc_cbuffer_validate(in.data(), in.size(), &bytes) == 0 ? bytes : 0;
}

std::size_t from_blosc(Bytes in, std::span<std::byte> out) {
  if (most_from_blosc(in) == 0) return 0;
  return static_cast<std::size_t>(std::max(blosc_decompress_ctx(in.data(), out.data(), out.size(), 1), 0));
}

std::size_t from_zstandard(Bytes in, std::span<std::byte> out) {
  const std::size_t made = ZSTD_decompress(out.data(), out.size(), in.data(), in.size());
  return ZSTD_isError(made) != 0 ? 0 : made;
}

std::size_t most_from_zstandard(Bytes in) {
  const auto bytes = ZSTD_getFrameContentSize(in.data(), in.size());
  return bytes == ZSTD_CONTENTSIZE_ERROR ? 0 : bytes;
}

constexpr std::array kCompressors{Compressor{kLzfFilter, "lzf", from_lzf, most_from_lzf},
                                  Compressor{kBloscFilter, "blosc", from_blosc, most_from_blosc},
                                  Compressor{kZstandardFilter, "zstd", from_zstandard, most_from_zstandard}};

/// A filter function for HDF5: it replaces the buffer and returns the new length, or 0 on failure.
template <H5Z_filter_t Id>
std::size_t undo(unsigned flags, std::size_t /*parameter_count*/, const unsigned* /*parameters*/, std::size_t length,
                 std::size_t* capacity, void** buffer) {
  const Compressor& compressor = *find_compressor(Id);
  const Bytes in(static_cast<const std::byte*>(*buffer), length);
  const std::size_t room = (flags & H5Z_FLAG_REVERSE) != 0 ? std::min(compressor.most_bytes(in), kLargestChunk) : 0;
  void* out = room > 0 ? H5allocate_memory(room, false) : nullptr;
  if (out == nullptr) return 0;
  const std::size_t made = compressor.decompress(in, {static_cast<std::byte*>(out), room});
  if (made > 0) {
    std::swap(*buffer, out);
    *capacity = room;
  }
  H5free_memory(out);
  return made;
}

template <H5Z_filter_t Id>
void register_compressor() {
  const H5Z_class2_t filter{H5Z_CLASS_T_VERS, Id, 1, 1, find_compressor(Id)->name, nullptr, nullptr, undo<Id>};
  check(H5Zregister(&filter), "cannot register a filter");
}

}  // namespace

const Compressor* find_compressor(H5Z_filter_t id) {
  const auto* found = std::ranges::find(kCompressors, id, &Compressor::id);
  return found != kCompressors.end() ? found : nullptr;
}

void register_compressors() {
  register_compressor<kLzfFilter>();
  register_compressor<kBloscFilter>();
  register_compressor<kZstandardFilter>();
}

}  // namespace scatter::hdf5
