#include "input/storage/chunk_index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <scatter/error.hpp>

namespace scatter::input {

using hdf5::Handle;

i64 ChunkIndex::look_up(const Shape& corner) const {
  std::array<hsize_t, H5S_MAX_RANK> offset{};
  std::ranges::copy(corner, offset.begin());
  hsize_t bytes = 0;
  return H5Dget_chunk_storage_size(dataset_, offset.data(), &bytes) < 0 ? 0 : static_cast<i64>(bytes);
}

i64 ChunkIndex::stored_bytes(const Shape& corner) {
  const i64 bytes = look_up(corner);
  if (bytes == 0 && !checked_) {
    check_all_are_found();
    checked_ = true;
  }
  return bytes;
}

i64 ChunkIndex::size() const {
  hsize_t count = 0;
  if (H5Dget_num_chunks(dataset_, Handle(H5Dget_space(dataset_)), &count) < 0)
    hdf5::fail("its index of chunks is damaged", dataset_);
  return static_cast<i64>(count);
}

unsigned ChunkIndex::filters_skipped_by_first() const {
  unsigned skipped = ~0U;
  if (size() > 0 &&
      H5Dget_chunk_info(dataset_, Handle(H5Dget_space(dataset_)), 0, nullptr, &skipped, nullptr, nullptr) < 0)
    hdf5::fail("its index of chunks is damaged", dataset_);
  return skipped;
}

void ChunkIndex::check_all_are_found() const {
  const Box all = whole(hdf5::shape_of(dataset_));
  const Tiles places(all, hdf5::chunk_shape(dataset_), all.start);
  const i64 listed = size();
  i64 found = 0;
  for (i64 k = 0; k < places.size() && found < listed; ++k) found += look_up(places[k].start) > 0 ? 1 : 0;
  if (found == listed) return;
  throw Error(fmt::format("{}: its index of chunks is damaged: it lists {} chunks, and only {} can be found",
                          hdf5::describe(dataset_), listed, found));
}

}  // namespace scatter::input
