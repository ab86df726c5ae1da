#include "input/storage/row_reader.hpp"

namespace scatter::input {
namespace {

/// Takes all of the axes after the rows', if that wastes little and no chunk is read for the waste alone.
Window widened(hid_t dataset, const Window& wanted) {
  constexpr i64 kShortRow = 256;
  const Shape shape = hdf5::shape_of(dataset), chunk = hdf5::chunk_shape(dataset);
  Window wide = wanted;
  for (std::size_t axis = std::ranges::max(wanted.row_axes) + 1; axis < shape.size(); ++axis) {
    if (!chunk.empty() && chunk[axis] < shape[axis]) return wanted;
    wide.box.start[axis] = 0;
    wide.box.count[axis] = shape[axis];
  }
  const bool little_waste = wide.elements_per_row() * hdf5::element_size(dataset) <= kShortRow ||
                            wide.elements_per_row() <= 4 * wanted.elements_per_row();
  return little_waste ? wide : wanted;
}

/// Whether the file never puts two wanted elements of a row next to each other.
bool is_stored_by_column(hid_t dataset, const Window& window) {
  const Shape chunk = hdf5::chunk_shape(dataset);
  for (std::size_t axis = window.row_axes.back() + 1; axis < window.box.count.size(); ++axis) {
    if (window.box.count[axis] > 1 && (chunk.empty() || chunk[axis] > 1)) return false;
  }
  return true;
}

}  // namespace

RowReader::RowReader(const hdf5::Handle& dataset, const Window& wanted)
    : element_bytes_(hdf5::element_size(dataset)),
      window_(widened(dataset, wanted)),
      by_column_(is_stored_by_column(dataset, window_)),
      reader_(make_block_reader(dataset, window_)) {}

BlockReader::Traits RowReader::traits() const {
  BlockReader::Traits traits = reader_->traits;
  traits.bytes_per_row += window_.elements_per_row() * element_bytes_;
  return traits;
}

RawRows RowReader::read(i64 first, i64 count, HostBuffers& buffers) {
  const i64 row_bytes = window_.elements_per_row() * element_bytes_;
  const i64 row_stride = by_column_ ? element_bytes_ : row_bytes;
  std::byte* data = buffers.next(std::max<i64>(count, 1) * row_bytes);

  Shape one_row = window_.box.count;
  for (const std::size_t axis : window_.row_axes) one_row[axis] = 1;
  Shape strides = dense_strides(one_row, by_column_ ? count * element_bytes_ : element_bytes_);
  i64 stride = row_stride;
  for (auto axis = window_.row_axes.rbegin(); axis != window_.row_axes.rend(); stride *= window_.box.count[*axis++])
    strides[*axis] = stride;

  for (i64 row = first; row < first + count;) {
    const Box box = window_.box_of_rows(row, first + count - row);
    reader_->read(box, {data + (row - first) * row_stride, strides});
    row = window_.last_row(box) + 1;
  }
  return {data, count, row_stride, strides};
}

}  // namespace scatter::input
