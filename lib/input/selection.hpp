// From a column's path to the place of its numbers in a dataset.
#pragma once

#include <string>
#include <vector>

#include "hdf5/dataset.hpp"
#include "input/stored_type.hpp"

namespace scatter::input {

struct Selection {
  static constexpr i64 kWholeAxis = -1;

  /// The whole path, and the part of it that names the dataset.
  std::string path{}, dataset_path{};
  hdf5::Handle dataset{};
  hdf5::Shape shape{};
  /// The position on each of the dataset's axes but the first. At most one is whole.
  std::vector<i64> indices{};
  /// Bytes from the start of one of the dataset's elements.
  i64 offset = 0;
  /// C for (N,C), 0 for (N).
  int components = 0;
  /// Bytes between components if they lie within an element, else 0.
  i64 member_stride = 0;

  /// A plain integer or float type that has the numbers' bits.
  hdf5::Handle number_type{};
  StoredType stored{};
  /// What the numbers are widened to.
  Type type = Type::float64;

  [[nodiscard]] i64 rows() const { return shape.front(); }
};

/// Throws an Error that names the file and the path unless it leads to (N) or (N,C) numbers.
Selection select_column(hid_t file, const std::string& path);

/// An enum's base type, or the unsigned twin of a bit field, which is how PyTables stores bools.
hdf5::Handle plain_number_type(const hdf5::Handle& type);

/// Such as "int16" or "strings".
std::string type_name(hid_t type);
hdf5::Shape array_shape(hid_t array_type);
std::vector<std::string> field_names(hid_t compound_type);

/// The steps of a path, without empty ones and dots.
std::vector<std::string> path_steps(const std::string& path);

/// `path` from the root, given that a relative one starts at `group`.
std::string absolute_path(const std::string& group, const std::string& path);

/// A step that consists of digits, as a number.
std::optional<i64> whole_number(std::string_view step);

/// "a, b, c", cut short if there are many.
std::string listed(const std::vector<std::string>& names);

}  // namespace scatter::input
