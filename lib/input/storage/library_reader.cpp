// Leaves the reading to HDF5.
#include <cstring>
#include <scatter/error.hpp>

#include "input/storage/block_reader.hpp"
#include "input/storage/chunk_index.hpp"
#include "input/storage/filters.hpp"

namespace scatter::input {
namespace {

using hdf5::check;
using hdf5::Handle;

/// HDF5 takes several kilobytes for each chunk that one call touches.
constexpr i64 kMostChunksPerCall = 256;

/// The type with gaps in place of its pointers, or no type if nothing else is in it.
Handle without_pointers(const Handle& type) {
  if (!has_pointers(type)) return type;
  if (H5Tget_class(type) == H5T_ARRAY) {
    const Handle element = without_pointers(Handle(H5Tget_super(type)));
    if (!element.valid()) return {};
    const Shape shape = hdf5::array_shape(type);
    const std::vector<hsize_t> extents(shape.begin(), shape.end());
    return Handle(H5Tarray_create2(element, static_cast<unsigned>(extents.size()), extents.data()));
  }
  if (H5Tget_class(type) != H5T_COMPOUND) return {};
  const Handle kept(H5Tcreate(H5T_COMPOUND, H5Tget_size(type)));
  const std::vector<std::string> names = hdf5::field_names(type);
  for (unsigned field = 0; field < names.size(); ++field) {
    const Handle member = without_pointers(Handle(H5Tget_member_type(type, field)));
    if (member.valid()) check(H5Tinsert(kept, names[field].c_str(), H5Tget_member_offset(type, field), member));
  }
  return H5Tget_nmembers(kept) > 0 ? kept : Handle();
}

class LibraryReader : public BlockReader {
 public:
  LibraryReader(Handle dataset, const Window& window)
      : dataset_(std::move(dataset)),
        type_(without_pointers(Handle(H5Dget_type(dataset_)))),
        element_bytes_(hdf5::element_size(dataset_)),
        chunk_(hdf5::chunk_shape(dataset_)) {
    // A part that is not dense in the target passes through a copy.
    if (window.box.count.size() > 1) traits.bytes_per_row = window.elements_per_row() * element_bytes_;
    if (chunk_.empty()) return;
    index_.emplace(dataset_);
    if (window.row_axes.size() == 1) traits.chunk_rows = chunk_[window.row_axes[0]];
    traits.fixed_bytes = 4 * kMiB + 3 * whole(chunk_).elements() * element_bytes_;
  }

  void read(const Box& box, const Target& target) override {
    if (!index_) return read_part(box, target);
    const Shape origin(chunk_.size(), 0);
    Shape extents = chunk_;
    for (i64 chunks = kMostChunksPerCall, axis = std::ssize(chunk_); axis-- > 0;) {
      const auto along = static_cast<std::size_t>(axis);
      const i64 taken = std::min(chunks, ceil_div(box.end(along), chunk_[along]));
      extents[along] *= taken;
      chunks /= std::min(taken, ceil_div(box.count[along], chunk_[along]));
    }
    const Tiles parts(box, extents, origin);
    for (i64 k = 0; k < parts.size(); ++k) {
      const Box part = parts[k].within(box);
      // HDF5 would read fill values for a chunk that the index has lost.
      const Tiles chunks(part, chunk_, origin);
      for (i64 chunk = 0; chunk < chunks.size(); ++chunk) index_->stored_bytes(chunks[chunk].start);
      read_part(part, target.at(part, box));
    }
  }

 private:
  void read_part(const Box& part, const Target& target) {
    const auto bytes = static_cast<std::size_t>(part.elements() * element_bytes_);
    const bool dense = target.is_dense(part.count, element_bytes_);
    if (!dense) copy_.resize(bytes);
    std::byte* data = dense ? target.data : copy_.data();
    // HDF5 leaves memory as it is for unwritten rows that have no fill value.
    std::memset(data, 0, bytes);
    try {
      hdf5::read_block(dataset_, type_, part.start, part.count, data);
    } catch (const Error&) {
      require_filters(dataset_, filters_of(dataset_));
      throw;
    }
    if (!dense) copy_box(data, dense_strides(part.count, element_bytes_), target, part.count, element_bytes_);
  }

  Handle dataset_, type_;
  i64 element_bytes_;
  Shape chunk_;
  std::optional<ChunkIndex> index_;
  std::vector<std::byte> copy_;
};

}  // namespace

std::unique_ptr<BlockReader> make_library_reader(const Handle& dataset, const Window& window) {
  return std::make_unique<LibraryReader>(dataset, window);
}

}  // namespace scatter::input
