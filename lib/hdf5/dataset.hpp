// Datasets, read and written in blocks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hdf5/handle.hpp"

namespace scatter::hdf5 {

using Shape = std::vector<i64>;

struct Storage {
  /// Empty for a contiguous dataset.
  Shape chunk{};
  /// 1 to 9 shuffles and deflates each chunk.
  int gzip = 0;
  /// The first axis can grow, by `resize`. Needs chunks.
  bool growable = false;
  /// fletcher32 on each chunk.
  bool checksum = false;
};

/// An empty `shape` makes a scalar.
Handle create_space(const Shape& shape);

/// Also creates missing groups. A contiguous dataset gets its room in the file at once, unfilled.
Handle create_dataset(hid_t parent, const std::string& path, hid_t type, const Shape& shape,
                      const Storage& storage = {});
void resize(hid_t dataset, const Shape& shape);

Shape shape_of(hid_t dataset);
/// Empty unless the dataset is chunked.
Shape chunk_shape(hid_t dataset);
i64 element_size(hid_t dataset);

/// Reads the value of unwritten elements. Returns false, and reads nothing, unless the dataset's writer set one.
bool read_fill_value(hid_t dataset, hid_t type, void* value);

Shape array_shape(hid_t array_type);
/// Of a compound type or an enum.
std::vector<std::string> field_names(hid_t type);

/// The narrowest Type that holds every value of an HDF5 integer, float or enum type, if there is one.
std::optional<Type> lossless_type(hid_t type);

/// The block that begins at `start` and has the extents `count`, row-major in memory.
void read_block(hid_t dataset, hid_t type, const Shape& start, const Shape& count, void* data);
void write_block(hid_t dataset, hid_t type, const Shape& start, const Shape& count, const void* data);

/// Rows [first, first + count) of the first axis, whole in the others.
void read_rows(hid_t dataset, hid_t type, i64 first, i64 count, void* data);
void write_rows(hid_t dataset, hid_t type, i64 first, i64 count, const void* data);

/// A whole small dataset of strings with a fixed length. Empty if it holds anything else.
std::vector<std::string> read_texts(hid_t dataset);
/// Strings that are each padded with zeros to `width`.
std::vector<std::string> unpack_texts(const std::string& packed, std::size_t width);

/// A whole small dataset.
template <class T>
std::vector<T> read_all(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  std::vector<T> values(static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(space))));
  if (!values.empty() && H5Dread(dataset, native(type_of<T>()), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0) {
    fail("cannot be read", dataset);
  }
  return values;
}

template <class T>
Handle write_all(hid_t parent, const std::string& path, const std::vector<T>& values) {
  const auto count = static_cast<i64>(values.size());
  Handle dataset = create_dataset(parent, path, native(type_of<T>()), {count});
  write_rows(dataset, native(type_of<T>()), 0, count, values.data());
  return dataset;
}

}  // namespace scatter::hdf5
