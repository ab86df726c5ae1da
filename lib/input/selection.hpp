// From a column's path to the place of its numbers in a dataset.
#pragma once

#include <scatter/defaults.hpp>
#include <string>
#include <vector>

#include "input/storage/window.hpp"

namespace scatter::input {

struct Selection {
  /// The column's path as the job has it, and the dataset's own.
  std::string path{}, dataset_path{};
  hdf5::Handle dataset{};
  /// The steps that lead on from the dataset, and of those the fields alone.
  std::vector<std::string> steps{}, fields{};

  /// The elements that hold the numbers.
  Window window{};
  /// The dataset only stands for an empty array. The column then has no rows, and its type and shape mean nothing.
  bool is_placeholder = false;
  /// Bytes from the start of one of the dataset's elements.
  i64 offset = 0;
  /// C for (N,C), 0 for (N).
  int components = 0;
  /// Components lie along an axis of the dataset, or else `member_stride` bytes apart within an element.
  std::optional<std::size_t> component_axis{};
  i64 member_stride = 0;
  /// The numbers among the steps: 2 for /pos/2.
  std::vector<i64> indices{};

  /// A plain integer or float type that has the numbers' bits.
  hdf5::Handle number_type{};
  StoredType stored{};
  /// What the numbers are widened to.
  Type type = Type::float64;

  [[nodiscard]] i64 rows() const { return is_placeholder ? 0 : window.rows(); }
  void set_number_type(const hdf5::Handle& element_type);
};

/// Throws an Error that names the file and the path unless it leads to (N) or (N,C) numbers.
/// With `decode`, a dataset has the shape that its writer would show.
Selection select_column(hid_t file, const std::string& path, bool decode);

/// An enum's base type, or the unsigned twin of a bit field, which is how PyTables stores bools.
hdf5::Handle plain_number_type(const hdf5::Handle& type);

/// Such as "int16" or "strings".
std::string type_name(hid_t type);

}  // namespace scatter::input
