#include "hdf5/dataset.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "hdf5/file.hpp"

namespace scatter::hdf5 {
namespace {

using Extents = std::vector<hsize_t>;

Extents extents(const Shape& shape) { return {shape.begin(), shape.end()}; }

/// Calls H5Dread or H5Dwrite on one block.
template <class Transfer, class Data>
void transfer_block(Transfer transfer, const char* what, hid_t dataset, hid_t type, const Shape& start,
                    const Shape& count, Data* data) {
  if (std::find(count.begin(), count.end(), 0) != count.end()) return;
  const Handle in_file(H5Dget_space(dataset));
  const Handle in_memory = create_space(count);
  if (!count.empty()) {
    check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, extents(start).data(), nullptr, extents(count).data(), nullptr));
  }
  if (transfer(dataset, type, in_memory, in_file, H5P_DEFAULT, data) < 0) fail(what, dataset);
}

std::pair<Shape, Shape> block_of_rows(hid_t dataset, i64 first, i64 count) {
  Shape shape = shape_of(dataset);
  Shape start(shape.size(), 0);
  if (!shape.empty()) {
    start[0] = first;
    shape[0] = count;
  }
  return {start, shape};
}

/// Whether an IEEE type with these fields holds every value of `type`, its subnormals included.
bool float_fits(hid_t type, int exponent_bits, int mantissa_bits) {
  std::size_t position = 0;
  std::size_t exponent_size = 0;
  std::size_t mantissa_size = 0;
  check(H5Tget_fields(type, &position, &position, &exponent_size, &position, &mantissa_size));
  if (exponent_size > 30) return false;
  const auto bias = static_cast<i64>(H5Tget_ebias(type));
  const auto mantissa = static_cast<i64>(mantissa_size);
  const i64 ieee_bias = (i64{1} << (exponent_bits - 1)) - 1;
  const i64 top_exponent = (i64{1} << exponent_size) - 2 - bias;
  return mantissa <= mantissa_bits && top_exponent <= ieee_bias && bias + mantissa <= ieee_bias + mantissa_bits;
}

}  // namespace

Handle create_space(const Shape& shape) {
  if (shape.empty()) return Handle(H5Screate(H5S_SCALAR));
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), extents(shape).data(), nullptr));
}

Handle create_dataset(hid_t parent, const std::string& path, hid_t type, const Shape& shape, const Storage& storage) {
  create_parents(parent, path);
  const auto rank = static_cast<int>(shape.size());
  const Handle space = create_space(shape);
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_obj_track_times(creation, false));
  Extents limits = extents(shape);
  if (storage.growable) {
    limits.at(0) = H5S_UNLIMITED;
    check(H5Sset_extent_simple(space, rank, extents(shape).data(), limits.data()));
  }
  if (storage.chunk.empty() || std::find(limits.begin(), limits.end(), 0) != limits.end()) {
    check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
    check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  } else {
    Extents chunk = extents(storage.chunk);
    for (std::size_t axis = 0; axis < limits.size(); ++axis) chunk.at(axis) = std::min(chunk.at(axis), limits[axis]);
    check(H5Pset_chunk(creation, rank, chunk.data()));
    if (storage.gzip > 0) {
      check(H5Pset_shuffle(creation));
      check(H5Pset_deflate(creation, static_cast<unsigned>(storage.gzip)));
    }
    if (storage.checksum) check(H5Pset_fletcher32(creation));
  }
  return Handle(H5Dcreate2(parent, path.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT),
                "cannot create " + path);
}

void resize(hid_t dataset, const Shape& shape) {
  if (H5Dset_extent(dataset, extents(shape).data()) < 0) fail("cannot grow", dataset);
}

Shape shape_of(hid_t dataset) {
  const hid_t id = H5Dget_space(dataset);
  if (id < 0) fail("has no readable shape", dataset);
  const Handle space(id);
  Extents sizes(static_cast<std::size_t>(check(H5Sget_simple_extent_ndims(space))));
  check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return {sizes.begin(), sizes.end()};
}

Shape chunk_shape(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_layout(creation) != H5D_CHUNKED) return {};
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = check(H5Pget_chunk(creation, H5S_MAX_RANK, sizes.data()));
  return {sizes.begin(), sizes.begin() + rank};
}

i64 element_size(hid_t dataset) { return static_cast<i64>(H5Tget_size(Handle(H5Dget_type(dataset)))); }

bool read_fill_value(hid_t dataset, hid_t type, void* value) {
  const Handle creation(H5Dget_create_plist(dataset));
  H5D_fill_value_t status{};
  check(H5Pfill_value_defined(creation, &status));
  if (status != H5D_FILL_VALUE_USER_DEFINED) return false;
  if (H5Pget_fill_value(creation, type, value) < 0) fail("has no readable fill value", dataset);
  return true;
}

Shape array_shape(hid_t array_type) {
  Extents sizes(static_cast<std::size_t>(check(H5Tget_array_ndims(array_type))));
  check(H5Tget_array_dims2(array_type, sizes.data()));
  return {sizes.begin(), sizes.end()};
}

std::vector<std::string> field_names(hid_t type) {
  std::vector<std::string> names;
  for (int field = 0; field < H5Tget_nmembers(type); ++field) {
    char* name = H5Tget_member_name(type, static_cast<unsigned>(field));
    names.emplace_back(name);
    H5free_memory(name);
  }
  return names;
}

std::vector<std::string> read_texts(hid_t dataset) {
  const Handle type(H5Dget_type(dataset));
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) > 0) return {};
  const std::size_t width = H5Tget_size(type);
  std::string packed(
      width * static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset))))), '\0');
  if (!packed.empty() && H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, packed.data()) < 0)
    fail("cannot be read", dataset);
  return unpack_texts(packed, width);
}

std::vector<std::string> unpack_texts(const std::string& packed, std::size_t width) {
  std::vector<std::string> texts;
  for (std::size_t at = 0; at < packed.size(); at += width)
    texts.emplace_back(&packed[at], strnlen(&packed[at], width));
  return texts;
}

std::optional<Type> lossless_type(hid_t type) {
  switch (H5Tget_class(type)) {
    case H5T_ENUM: return lossless_type(Handle(H5Tget_super(type)));
    case H5T_INTEGER: {
      const std::size_t bits = H5Tget_precision(type);
      const bool is_signed = H5Tget_sign(type) == H5T_SGN_2;
      if (bits > 64) return std::nullopt;
      if (bits > 32 || H5Tget_size(type) > 4) return is_signed ? Type::int64 : Type::uint64;
      return is_signed ? Type::int32 : Type::uint32;
    }
    case H5T_FLOAT:
      if (H5Tget_size(type) <= 4 && float_fits(type, 8, 23)) return Type::float32;
      if (float_fits(type, 11, 52)) return Type::float64;
      return std::nullopt;
    default: return std::nullopt;
  }
}

void read_block(hid_t dataset, hid_t type, const Shape& start, const Shape& count, void* data) {
  transfer_block(H5Dread, "cannot be read", dataset, type, start, count, data);
}

void write_block(hid_t dataset, hid_t type, const Shape& start, const Shape& count, const void* data) {
  transfer_block(H5Dwrite, "cannot be written", dataset, type, start, count, data);
}

void read_rows(hid_t dataset, hid_t type, i64 first, i64 count, void* data) {
  const auto [start, block] = block_of_rows(dataset, first, count);
  read_block(dataset, type, start, block, data);
}

void write_rows(hid_t dataset, hid_t type, i64 first, i64 count, const void* data) {
  const auto [start, block] = block_of_rows(dataset, first, count);
  write_block(dataset, type, start, block, data);
}

}  // namespace scatter::hdf5
