#include "input/storage/filters.hpp"

#include <fmt/core.h>
#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <scatter/error.hpp>

#include "hdf5/compressors.hpp"
#include "input/storage/chunk_index.hpp"

namespace scatter::input {
namespace {

constexpr std::size_t kChecksumBytes = 4;

/// `Size` is a constant for the usual types, which lets the loop interleave whole vectors.
template <class Size>
void interleave(const std::byte* __restrict in, std::byte* __restrict out, std::size_t count, Size size) {
  for (std::size_t element = 0; element < count; ++element) {
    for (std::size_t byte = 0; byte < size; ++byte) out[element * size + byte] = in[byte * count + element];
  }
}

void unshuffle(std::span<const std::byte> in, std::byte* out, std::size_t size) {
  const std::size_t count = in.size() / size;
  switch (size) {
    case 2: interleave(in.data(), out, count, std::integral_constant<std::size_t, 2>()); break;
    case 4: interleave(in.data(), out, count, std::integral_constant<std::size_t, 4>()); break;
    case 8: interleave(in.data(), out, count, std::integral_constant<std::size_t, 8>()); break;
    default: interleave(in.data(), out, count, size);
  }
  std::copy(in.begin() + static_cast<std::ptrdiff_t>(count * size), in.end(), out + count * size);
}

/// Fletcher's sums of big-endian 16-bit words, in ones' complement arithmetic.
u32 fletcher32(std::span<const std::byte> data) {
  // The most words whose weighted sum fits in 32 bits is 361.
  constexpr std::size_t kBlock = 256;
  const auto fold = [](u64 sum) { return sum == 0 ? 0 : (sum - 1) % 65535 + 1; };
  u64 low = 0;
  u64 high = 0;
  for (std::size_t at = 0; at + 1 < data.size(); at += 2 * kBlock) {
    const auto words = static_cast<u32>(std::min(kBlock, (data.size() - at) / 2));
    const std::byte* bytes = &data[at];
    u32 sum = 0;
    u32 weighted = 0;
    for (std::size_t k = 0; k < words; ++k) {
      const u32 word = std::to_integer<u32>(bytes[2 * k]) << 8 | std::to_integer<u32>(bytes[2 * k + 1]);
      sum += word;
      weighted += (words - static_cast<u32>(k)) * word;
    }
    high = fold(high + low * words + weighted);
    low = fold(low + sum);
  }
  if (data.size() % 2 != 0) {
    low = fold(low + (std::to_integer<u64>(data.back()) << 8));
    high = fold(high + low);
  }
  return static_cast<u32>(high << 16 | low);
}

void verify_checksum(std::span<const std::byte> chunk) {
  if (chunk.size() < kChecksumBytes) throw Error("its checksum is missing");
  u32 stored = 0;
  for (std::size_t k = 1; k <= kChecksumBytes; ++k)
    stored = stored << 8 | std::to_integer<u32>(chunk[chunk.size() - k]);
  const u32 sum = fletcher32(chunk.first(chunk.size() - kChecksumBytes));
  // HDF5 before 1.6.3 swapped the bytes of each half.
  const u32 swapped = (sum & 0x00ff00ff) << 8 | (sum >> 8 & 0x00ff00ff);
  if (stored != sum && stored != swapped) throw Error("its fletcher32 checksum is wrong");
}

}  // namespace

std::vector<Filter> filters_of(hid_t dataset) {
  const hdf5::Handle creation(H5Dget_create_plist(dataset));
  std::vector<Filter> filters;
  for (int k = 0; k < H5Pget_nfilters(creation); ++k) {
    std::array<char, 64> name{};
    unsigned parameter = 0;
    std::size_t parameters = 1;
    const H5Z_filter_t id = hdf5::check(H5Pget_filter2(creation, static_cast<unsigned>(k), nullptr, &parameters,
                                                       &parameter, name.size() - 1, name.data(), nullptr));
    const hdf5::Compressor* own = hdf5::find_compressor(id);
    const char* short_name = own != nullptr ? own->name : (id == H5Z_FILTER_DEFLATE ? "gzip" : name.data());
    filters.push_back({id, short_name, parameter, H5Zfilter_avail(id) > 0});
  }
  return filters;
}

void require_filters(hid_t dataset, const std::vector<Filter>& filters, unsigned skipped) {
  for (const Filter& filter : filters) {
    if ((std::exchange(skipped, skipped >> 1) & 1) != 0 || filter.available) continue;
    throw Error(fmt::format("{}: needs the HDF5 filter {} ({}); set HDF5_PLUGIN_PATH to a folder that has it",
                            hdf5::describe(dataset), filter.id, filter.name));
  }
}

void require_filters(hid_t dataset) {
  const std::vector<Filter> filters = filters_of(dataset);
  if (std::ranges::all_of(filters, &Filter::available)) return;
  require_filters(dataset, filters, ChunkIndex(dataset).filters_skipped_by_first());
}

bool Decoder::knows(const std::vector<Filter>& filters) {
  // Two compressors, or two checksums, could need more room in between than `decode` gives.
  int compressors = 0;
  int checksums = 0;
  for (const Filter& filter : filters) {
    // A missing filter is no obstacle until a chunk needs it.
    if (!filter.available) continue;
    if (filter.id == H5Z_FILTER_DEFLATE || hdf5::find_compressor(filter.id) != nullptr) {
      ++compressors;
    } else if (filter.id == H5Z_FILTER_FLETCHER32) {
      ++checksums;
    } else if (filter.id != H5Z_FILTER_SHUFFLE || filter.element_size == 0) {
      return false;
    }
  }
  return compressors <= 1 && checksums <= 1;
}

Decoder::Decoder() : inflater_(libdeflate_alloc_decompressor(), libdeflate_free_decompressor) {
  if (!inflater_) throw std::bad_alloc();
}

std::byte* Decoder::receive(std::size_t bytes) {
  if (current_.size() < bytes) current_.resize(bytes);
  length_ = bytes;
  return current_.data();
}

std::size_t Decoder::undo(const Filter& filter, std::span<const std::byte> in, std::span<std::byte> out) {
  std::size_t made = 0;
  if (filter.id == H5Z_FILTER_DEFLATE) {
    const auto status =
        libdeflate_zlib_decompress(inflater_.get(), in.data(), in.size(), out.data(), out.size(), &made);
    if (status != LIBDEFLATE_SUCCESS) made = 0;
  } else if (const hdf5::Compressor* compressor = hdf5::find_compressor(filter.id)) {
    made = compressor->decompress(in, out);
  } else if (in.size() <= out.size()) {
    unshuffle(in, out.data(), filter.element_size);
    made = in.size();
  }
  if (made == 0) throw Error("its " + filter.name + " data are invalid");
  return made;
}

const std::byte* Decoder::decode(const std::vector<Filter>& filters, unsigned skipped, std::size_t bytes,
                                 std::byte* place) {
  const std::byte* data = current_.data();
  for (std::size_t k = filters.size(); k-- > 0;) {
    if ((skipped >> k & 1) != 0) continue;
    if (filters[k].id == H5Z_FILTER_FLETCHER32) {
      verify_checksum({data, length_});
      length_ -= kChecksumBytes;
    } else if (k == 0 && place != nullptr) {
      length_ = undo(filters[k], {data, length_}, {place, bytes});
      data = place;
    } else {
      spare_.resize(std::max({spare_.size(), length_, bytes + kChecksumBytes}));
      length_ = undo(filters[k], {data, length_}, spare_);
      current_.swap(spare_);
      data = current_.data();
    }
  }
  if (length_ != bytes) throw Error("it has the wrong length");
  if (place == nullptr || place == data) return data;
  std::memcpy(place, data, bytes);
  return place;
}

}  // namespace scatter::input
