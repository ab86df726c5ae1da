#include "input/block_reader.hpp"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstring>
#include <numeric>

#include "input/buffers.hpp"
#include "input/chunk_reader.hpp"
#include "input/filters.hpp"
#include "input/selection.hpp"
#include "input/virtual_dataset.hpp"

namespace scatter::input {
namespace {

using hdf5::check;
using hdf5::Handle;

/// Whether HDF5 must convert the type on its way into memory, where parts of it become pointers.
bool has_pointers(hid_t type) {
  switch (H5Tget_class(type)) {
    case H5T_VLEN:
    case H5T_REFERENCE: return true;
    case H5T_STRING: return H5Tis_variable_str(type) > 0;
    case H5T_ARRAY: return has_pointers(Handle(H5Tget_super(type)));
    case H5T_COMPOUND:
      for (int field = 0; field < H5Tget_nmembers(type); ++field) {
        if (has_pointers(Handle(H5Tget_member_type(type, static_cast<unsigned>(field))))) return true;
      }
      return false;
    default: return false;
  }
}

/// The type with gaps in place of its pointers, or no type if nothing else is in it.
Handle without_pointers(const Handle& type) {
  if (!has_pointers(type)) return type;
  if (H5Tget_class(type) == H5T_ARRAY) {
    const Handle element = without_pointers(Handle(H5Tget_super(type)));
    if (!element.valid()) return {};
    const hdf5::Shape shape = array_shape(type);
    const std::vector<hsize_t> extents(shape.begin(), shape.end());
    return Handle(H5Tarray_create2(element, static_cast<unsigned>(extents.size()), extents.data()));
  }
  if (H5Tget_class(type) != H5T_COMPOUND) return {};
  const Handle kept(H5Tcreate(H5T_COMPOUND, H5Tget_size(type)));
  const std::vector<std::string> names = field_names(type);
  for (unsigned field = 0; field < names.size(); ++field) {
    const Handle member = without_pointers(Handle(H5Tget_member_type(type, field)));
    if (member.valid()) check(H5Tinsert(kept, names[field].c_str(), H5Tget_member_offset(type, field), member));
  }
  return H5Tget_nmembers(kept) > 0 ? kept : Handle();
}

/// Leaves everything to HDF5, on one thread.
class LibraryReader : public BlockReader {
 public:
  LibraryReader(Handle dataset, Window window)
      : dataset_(std::move(dataset)),
        type_(without_pointers(Handle(H5Dget_type(dataset_)))),
        block_(std::move(window)) {
    block_.start.insert(block_.start.begin(), 0);
    block_.count.insert(block_.count.begin(), 0);
    if (const hdf5::Shape chunk = chunk_shape(dataset_); !chunk.empty()) {
      traits.chunk_rows = chunk.front();
      traits.fixed_bytes = kMiB + 3 * Window{{}, chunk}.elements() * element_size(dataset_);
    }
  }

  void read(i64 first, i64 count, const Target& target) override {
    // HDF5 leaves memory as it is for unwritten rows that have no fill value.
    std::memset(target.data, 0, static_cast<std::size_t>(count * target.row_stride));
    block_.start.front() = first;
    block_.count.front() = count;
    hdf5::read_block(dataset_, type_, block_.start, block_.count, target.data);
  }

 private:
  Handle dataset_, type_;
  Window block_;
};

/// Reads contiguous storage from all threads at once, straight into the target.
class ContiguousReader : public BlockReader {
 public:
  ContiguousReader(Handle dataset, int descriptor)
      : dataset_(std::move(dataset)),
        descriptor_(descriptor),
        start_(static_cast<i64>(H5Dget_offset(dataset_))),
        end_(start_ + static_cast<i64>(H5Dget_storage_size(dataset_))) {}

  void read(i64 first, i64 count, const Target& target) override {
    const i64 from = start_ + first * target.row_stride;
    const i64 total = count * target.row_stride;
    const i64 piece = std::clamp<i64>(total / (4 * host_threads()), 256 * kKiB, 4 * kMiB);
    try {
      in_pieces(total, piece, [&](i64 at, i64 bytes) {
        read_fully(from + at, bytes, target.data + at);
        // The disk fetches the next range while this one is computed.
        const i64 ahead = from + total + at;
        if (ahead < end_ && !is_cached(std::min(ahead + bytes, end_) - 1))
          posix_fadvise(descriptor_, ahead, std::min(bytes, end_ - ahead), POSIX_FADV_WILLNEED);
      });
    } catch (const Error& error) {
      throw Error(hdf5::describe(dataset_) + ": cannot be read: " + error.what());
    }
  }

 private:
  /// Advice costs a look at each page, even where all are in memory.
  [[nodiscard]] bool is_cached(i64 position) const {
    char byte = 0;
    const iovec one{&byte, 1};
    return preadv2(descriptor_, &one, 1, position, RWF_NOWAIT) == 1;
  }

  void read_fully(i64 position, i64 bytes, std::byte* to) const {
    for (i64 done = 0; done < bytes;) {
      const ssize_t got = pread(descriptor_, to + done, static_cast<std::size_t>(bytes - done), position + done);
      if (got == 0) throw Error("the file ends too soon");
      if (got < 0 && errno != EINTR) throw Error(std::generic_category().message(errno));
      done += std::max<i64>(got, 0);
    }
  }

  Handle dataset_;
  int descriptor_;
  i64 start_, end_;
};

/// The file's descriptor if all of the dataset lies in one piece of it, else -1.
int contiguous_descriptor(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_layout(creation) != H5D_CONTIGUOUS || H5Pget_external_count(creation) > 0) return -1;
  const i64 bytes = Window{{}, hdf5::shape_of(dataset)}.elements() * element_size(dataset);
  if (bytes == 0 || static_cast<i64>(H5Dget_storage_size(dataset)) != bytes) return -1;
  const Handle file(H5Iget_file_id(dataset));
  if (H5Pget_driver(Handle(H5Fget_access_plist(file))) != H5FD_SEC2) return -1;
  void* descriptor = nullptr;
  check(H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor));
  return *static_cast<int*>(descriptor);
}

}  // namespace

i64 Window::elements() const { return std::accumulate(count.begin(), count.end(), i64{1}, std::multiplies<>()); }

Window whole_rows(const hdf5::Shape& shape) {
  return {hdf5::Shape(shape.size() - 1, 0), {shape.begin() + 1, shape.end()}};
}

i64 element_size(hid_t dataset) { return static_cast<i64>(H5Tget_size(Handle(H5Dget_type(dataset)))); }

hdf5::Shape chunk_shape(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_layout(creation) != H5D_CHUNKED) return {};
  std::array<hsize_t, H5S_MAX_RANK> extents{};
  const int rank = check(H5Pget_chunk(creation, H5S_MAX_RANK, extents.data()));
  return {extents.begin(), extents.begin() + rank};
}

Window best_window(hid_t dataset, const Window& wanted) {
  constexpr i64 kShortRow = 256;
  const hdf5::Shape shape = hdf5::shape_of(dataset);
  const Window whole = whole_rows(shape);
  const hdf5::Shape chunk = chunk_shape(dataset);
  const bool splits_rows = !chunk.empty() && whole_rows(chunk).elements() < whole.elements();
  const bool little_waste =
      whole.elements() * element_size(dataset) <= kShortRow || whole.elements() <= 4 * wanted.elements();
  return little_waste && !splits_rows ? whole : wanted;
}

std::unique_ptr<BlockReader> make_block_reader(const Handle& dataset, const Window& window) {
  require_filters(dataset);
  std::unique_ptr<BlockReader> reader;
  if (!has_pointers(Handle(H5Dget_type(dataset)))) {
    const int descriptor = window == whole_rows(hdf5::shape_of(dataset)) ? contiguous_descriptor(dataset) : -1;
    if (descriptor >= 0) return std::make_unique<ContiguousReader>(dataset, descriptor);
    reader = make_chunk_reader(dataset, window);
  }
  if (!reader) reader = make_stack_reader(dataset, window);
  return reader ? std::move(reader) : std::make_unique<LibraryReader>(dataset, window);
}

}  // namespace scatter::input
