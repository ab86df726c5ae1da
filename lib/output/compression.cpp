#include "output/compression.hpp"

#include <libdeflate.h>

#include <memory>
#include <span>
#include <utility>

#include "core/runtime.hpp"
#include "output/blocks.hpp"

namespace scatter {
namespace {

using hdf5::Shape;

/// HDF5's shuffle filter: the first bytes of all elements, then the second ones, and so on.
template <std::size_t Size>
void shuffle(const std::byte* __restrict cells, std::size_t count, std::byte* __restrict out, std::size_t chunk_cells) {
  for (std::size_t cell = 0; cell < count; ++cell) {
    for (std::size_t byte = 0; byte < Size; ++byte) out[byte * chunk_cells + cell] = cells[cell * Size + byte];
  }
}

/// One chunk on its way to the file. That at the end of an axis has fewer cells, and is filled up with zeros.
struct Encoder {
  std::vector<hsize_t> corner{};
  const std::byte* cells = nullptr;
  std::size_t count = 0;
  std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor{nullptr,
                                                                                      libdeflate_free_compressor};
  std::vector<std::byte> shuffled{}, packed{};
  std::size_t packed_bytes = 0;

  void encode(std::size_t cell_bytes, std::size_t chunk_cells, int level) {
    if (!compressor) compressor.reset(libdeflate_alloc_compressor(level));
    if (!compressor) throw MemoryError("no memory to compress the output");
    if (shuffled.empty() || count < chunk_cells) shuffled.assign(chunk_cells * cell_bytes, {});
    (cell_bytes == 4 ? shuffle<4> : shuffle<8>)(cells, count, shuffled.data(), chunk_cells);
    packed.resize(libdeflate_zlib_compress_bound(compressor.get(), shuffled.size()));
    packed_bytes =
        libdeflate_zlib_compress(compressor.get(), shuffled.data(), shuffled.size(), packed.data(), packed.size());
  }
};

}  // namespace

void write_compressed(hid_t dataset, Type type, int level, const Shape& start, const Shape& count, const void* cells) {
  const Shape shape = hdf5::shape_of(dataset), chunk = hdf5::chunk_shape(dataset);
  std::vector<Encoder> encoders(static_cast<std::size_t>(host_threads()));
  std::size_t waiting = 0;
  const auto write_waiting = [&] {
    on_host_threads(static_cast<i64>(waiting), [&](i64 k) {
      encoders[static_cast<std::size_t>(k)].encode(static_cast<std::size_t>(size_of(type)),
                                                   static_cast<std::size_t>(cells_of(chunk)), level);
    });
    for (const Encoder& one : std::span(encoders).first(std::exchange(waiting, 0))) {
      if (H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, one.corner.data(), one.packed_bytes, one.packed.data()) < 0)
        hdf5::fail("cannot be written", dataset);
    }
  };
  Shape extent = count;
  for (i64 done = 0; done < cells_of(count); done += cells_of(extent)) {
    Shape at = unflatten(done, count);
    bool is_whole = true;
    for (std::size_t a = 0; a < at.size(); ++a) {
      at[a] += start[a];
      const i64 chunk_end = std::min(at[a] - at[a] % chunk[a] + chunk[a], shape[a]);
      extent[a] = std::min(chunk_end, start[a] + count[a]) - at[a];
      is_whole = is_whole && at[a] % chunk[a] == 0 && at[a] + extent[a] == chunk_end;
    }
    const std::byte* const first = static_cast<const std::byte*>(cells) + done * size_of(type);
    // HDF5's cache joins the parts of a chunk that two blocks share.
    if (!is_whole) {
      hdf5::write_block(dataset, hdf5::native(type), at, extent, first);
      continue;
    }
    Encoder& encoder = encoders[waiting++];
    encoder.corner.assign(at.begin(), at.end());
    encoder.cells = first;
    encoder.count = static_cast<std::size_t>(cells_of(extent));
    if (waiting == encoders.size()) write_waiting();
  }
  write_waiting();
}

}  // namespace scatter
