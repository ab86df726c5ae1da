// Reads contiguous storage from all threads at once, where possible straight into the target.
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "expression/host_buffers.hpp"
#include "input/files.hpp"
#include "input/storage/block_reader.hpp"
#include "input/storage/external_files.hpp"

namespace scatter::input {
namespace {

using hdf5::check;
using hdf5::Handle;

/// Skipping more bytes than this costs less than reading through them.
constexpr i64 kLargestGap = 4 * kKiB;
/// A read of this size is worth a system call and a task of its own, and stays in cache.
constexpr i64 kGoodRead = 256 * kKiB;

void read_fully(int descriptor, i64 position, i64 bytes, std::byte* to) {
  for (i64 done = 0; done < bytes;) {
    const ssize_t got = pread(descriptor, to + done, static_cast<std::size_t>(bytes - done), position + done);
    if (got == 0) throw Error("the file ends too soon");
    if (got < 0 && errno != EINTR) throw Error(std::generic_category().message(errno));
    done += std::max<i64>(got, 0);
  }
}

class ContiguousReader : public BlockReader {
 public:
  /// The bytes are in `external`, or else in the HDF5 file, which has this descriptor.
  ContiguousReader(Handle dataset, int descriptor, std::vector<ExternalFile> external)
      : dataset_(std::move(dataset)),
        descriptor_(descriptor),
        external_(std::move(external)),
        all_(whole(hdf5::shape_of(dataset_))),
        element_bytes_(hdf5::element_size(dataset_)),
        strides_(dense_strides(all_.count, element_bytes_)),
        start_(external_.empty() ? static_cast<i64>(H5Dget_offset(dataset_)) : 0) {}

  void read(const Box& box, const Target& target) override {
    const Tiles parts(box, extents_of_one_read(box, target), box.start);
    const i64 box_bytes = span_of(box);
    try {
      on_host_threads(parts.size(), [&](i64 k) {
        const Box part = parts[k].within(box);
        const Target to = target.at(part, box);
        const i64 position = offset_of(part, all_, strides_), bytes = span_of(part);
        if (bytes == part.elements() * element_bytes_ && to.is_dense(part.count, element_bytes_)) {
          read_bytes(position, bytes, to.data);
        } else {
          const auto copy = std::make_unique_for_overwrite<std::byte[]>(static_cast<std::size_t>(bytes));
          read_bytes(position, bytes, copy.get());
          copy_box(copy.get(), strides_, to, part.count, element_bytes_);
        }
        if (bytes >= kGoodRead / 2) read_ahead(position + box_bytes, bytes);
      });
    } catch (const Error& error) {
      throw Error(hdf5::describe(dataset_) + ": cannot be read: " + error.what());
    }
  }

 private:
  /// From a box's first byte to its last.
  [[nodiscard]] i64 span_of(const Box& box) const {
    i64 bytes = element_bytes_;
    for (std::size_t axis = 0; axis < strides_.size(); ++axis) bytes += (box.count[axis] - 1) * strides_[axis];
    return bytes;
  }

  /// Takes axes from the last on, while the gaps are small and the read is not yet large.
  [[nodiscard]] Shape extents_of_one_read(const Box& box, const Target& target) const {
    Box part{box.start, Shape(box.count.size(), 1)};
    const i64 direct_bytes = std::clamp<i64>(span_of(box) / (4 * host_threads()), kGoodRead, 4 * kMiB);
    for (std::size_t axis = strides_.size(); axis-- > 0;) {
      if (box.count[axis] == 1) continue;
      const i64 bytes = span_of(part), gap = strides_[axis] - bytes;
      const bool direct = gap == 0 && target.strides[axis] == bytes && target.is_dense(part.count, element_bytes_);
      if (gap > kLargestGap) break;
      part.count[axis] = std::clamp<i64>((direct ? direct_bytes : kGoodRead) / strides_[axis], 1, box.count[axis]);
      if (part.count[axis] < box.count[axis]) break;
    }
    return part.count;
  }

  void read_bytes(i64 position, i64 bytes, std::byte* to) const {
    if (external_.empty()) return read_fully(descriptor_, start_ + position, bytes, to);
    for (const ExternalFile& file : external_) {
      const i64 from = std::max<i64>(position, 0), end = std::min(position + bytes, file.bytes);
      // There can be more files than a process may keep open.
      if (from < end)
        read_fully(OpenFile(file.path).descriptor(), file.offset + from, end - from, to + from - position);
      position -= file.bytes;
    }
  }

  /// The disk fetches the next range while this one is computed.
  void read_ahead(i64 position, i64 bytes) const {
    bytes = std::min(bytes, span_of(all_) - position);
    if (!external_.empty() || bytes <= 0) return;
    // Advice costs a look at each page, even where all are in memory.
    char byte = 0;
    const iovec last{&byte, 1};
    if (preadv2(descriptor_, &last, 1, start_ + position + bytes - 1, RWF_NOWAIT) != 1)
      posix_fadvise(descriptor_, start_ + position, bytes, POSIX_FADV_WILLNEED);
  }

  Handle dataset_;
  int descriptor_;
  std::vector<ExternalFile> external_;
  Box all_;
  i64 element_bytes_;
  Shape strides_;
  i64 start_;
};

}  // namespace

std::unique_ptr<BlockReader> make_contiguous_reader(const Handle& dataset) {
  if (H5Pget_layout(Handle(H5Dget_create_plist(dataset))) != H5D_CONTIGUOUS) return nullptr;
  if (std::vector<ExternalFile> external = external_files(dataset); !external.empty())
    return std::make_unique<ContiguousReader>(dataset, -1, std::move(external));

  const i64 bytes = whole(hdf5::shape_of(dataset)).elements() * hdf5::element_size(dataset);
  if (bytes == 0 || static_cast<i64>(H5Dget_storage_size(dataset)) != bytes) return nullptr;
  const Handle file(H5Iget_file_id(dataset));
  if (H5Pget_driver(Handle(H5Fget_access_plist(file))) != H5FD_SEC2) return nullptr;
  void* descriptor = nullptr;
  check(H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor));
  return std::make_unique<ContiguousReader>(dataset, *static_cast<int*>(descriptor), std::vector<ExternalFile>());
}

}  // namespace scatter::input
