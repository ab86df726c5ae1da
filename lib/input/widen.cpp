#include "input/widen.hpp"

#include <cstring>
#include <numeric>

namespace scatter::input {
namespace {

/// Calls put(k, bytes) for number k of `stored`, counted row-major.
template <class Put>
void for_each_number(const Column& stored, const Put& put) {
  in_ranges(stored.rows, kRowsPerTask, [&](i64 first, i64 count) {
    const Column part = stored.slice(first, count);
    const Put local = put;
    for (i64 component = 0; component < part.components; ++component) {
      const std::byte* from = part.data + component * part.component_stride;
      for (i64 row = 0; row < count; ++row)
        local((first + row) * part.components + component, from + row * part.row_stride);
    }
  });
}

template <class Size>
void gather(const Column& stored, Size size, std::byte* to) {
  for_each_number(
      stored, [=](i64 k, const std::byte* from) { std::memcpy(to + k * size, from, static_cast<std::size_t>(size)); });
}

template <class Key>
void look_up(const Column& stored, const u32* table, std::byte* to) {
  for_each_number(stored, [=](i64 k, const std::byte* from) {
    Key key;
    std::memcpy(&key, from, sizeof key);
    std::memcpy(to + k * 4, table + key, 4);
  });
}

template <class Key>
void write_every_key(std::vector<u32>& table) {
  std::vector<Key> keys(table.size());
  std::iota(keys.begin(), keys.end(), Key{0});
  std::memcpy(table.data(), keys.data(), keys.size() * sizeof(Key));
}

}  // namespace

Widener::Widener(Selection selection, const Window& window)
    : selection_(std::move(selection)),
      read_(window.box),
      components_(std::max(selection_.components, 1)),
      size_(static_cast<i64>(H5Tget_size(selection_.number_type))),
      room_(std::max<i64>(size_, size_of(selection_.type))) {
  const i64 common_step =
      std::gcd(hdf5::element_size(selection_.dataset), std::gcd(selection_.offset, selection_.member_stride));
  in_place_ = common_step % size_ == 0 && H5Tequal(selection_.number_type, hdf5::native(selection_.type)) > 0;
}

void Widener::convert(std::byte* numbers, i64 count) const {
  const hid_t to = hdf5::native(selection_.type);
  if (H5Tconvert(selection_.number_type, to, static_cast<std::size_t>(count), numbers, nullptr, H5P_DEFAULT) < 0) {
    hdf5::fail("cannot be converted", selection_.dataset);
  }
}

void Widener::build_table() {
  table_.resize(std::size_t{1} << 8 * size_);
  size_ == 1 ? write_every_key<std::uint8_t>(table_) : write_every_key<std::uint16_t>(table_);
  convert(reinterpret_cast<std::byte*>(table_.data()), std::ssize(table_));
}

Column Widener::column(const RawRows& rows, HostBuffers& buffers) {
  const i64 count = rows.count, offset = offset_of(selection_.window.box, read_, rows.strides) + selection_.offset;
  Column stored(rows.data + offset, selection_.type, count, components_);
  stored.row_stride = rows.row_stride;
  if (components_ > 1) {
    stored.component_stride =
        selection_.component_axis ? rows.strides[*selection_.component_axis] : selection_.member_stride;
  }
  if (in_place_) return stored;

  std::byte* to = buffers.next(count * bytes_per_row());
  // HDF5 converts on one thread, and most narrow types bit by bit. A table pays once there are more rows than keys.
  if (size_ <= 2 && room_ == 4 && selection_.rows() >> 8 * size_ > 0) {
    if (table_.empty()) build_table();
    size_ == 1 ? look_up<std::uint8_t>(stored, table_.data(), to) : look_up<std::uint16_t>(stored, table_.data(), to);
  } else {
    switch (size_) {
      case 4: gather(stored, std::integral_constant<i64, 4>(), to); break;
      case 8: gather(stored, std::integral_constant<i64, 8>(), to); break;
      default: gather(stored, size_, to);
    }
    convert(to, count * components_);
  }
  return {to, selection_.type, count, components_};
}

}  // namespace scatter::input
