#include "input/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <scatter/error.hpp>

#include "hdf5/file.hpp"

namespace scatter::input {
namespace {

using hdf5::check;
using hdf5::Handle;
using Kind = StoredType::Kind;

StoredType stored_type_of(hid_t type, Type widened) {
  const std::size_t size = H5Tget_size(type);
  const H5T_class_t family = H5Tget_class(type);
  const bool is_flag = family == H5T_ENUM && field_names(type) == std::vector<std::string>{"FALSE", "TRUE"};
  if (size == 1 && (is_flag || family == H5T_BITFIELD)) return {Kind::boolean, 8};
  StoredType stored = stored_type(widened);
  if (size_of(widened) == 4) stored.bits = 8 * static_cast<int>(std::bit_ceil(size));
  return stored;
}

/// Follows the steps of one path: through groups, and then into a dataset's axes and fields.
class Walk {
 public:
  Walk(hid_t file, const std::string& path) : file_(file) {
    found_.path = absolute_path("/", path);
    Handle object = hdf5::open(file, "/");
    for (const std::string& step : path_steps(path)) {
      if (found_.dataset.valid()) {
        step_inside(step);
      } else {
        object = open_child(object, step);
        if (hdf5::is_dataset(object)) enter_dataset(object, here_ + "/" + step);
      }
      here_ += "/" + step;
    }
    if (!found_.dataset.valid()) refuse("is a group, not a dataset; it holds " + listed(hdf5::children(object)));
  }

  Selection finish() {
    if (H5Tget_class(type_) == H5T_COMPOUND) refuse("is a table; add one of its fields: " + listed(field_names(type_)));
    found_.number_type = plain_number_type(type_);
    const auto widened = hdf5::lossless_type(found_.number_type);
    if (!widened) refuse("holds " + type_name(type_) + ", which cannot be read as 64-bit numbers without loss");
    found_.type = *widened;
    found_.stored = stored_type_of(type_, *widened);
    if (axes_.size() > 1) refuse(fmt::format("has {} dimensions; add an index, as in {}/0", axes_.size() + 1, here_));
    if (!axes_.empty()) {
      if (axes_[0].extent < 1 || axes_[0].extent > kMaxComponents) {
        refuse(fmt::format("has {} components, and 1 to {} are possible", axes_[0].extent, kMaxComponents));
      }
      found_.components = static_cast<int>(axes_[0].extent);
      found_.member_stride = axes_[0].member_stride;
    }
    return found_;
  }

 private:
  /// An axis of the dataset, or one of an array type, which has a stride.
  struct OpenAxis {
    i64 extent;
    i64 member_stride;
    std::size_t position;
  };

  [[noreturn]] void refuse(const std::string& why) const {
    throw Error(fmt::format("{}, {}: {}", hdf5::file_name(file_), found_.path, why));
  }

  [[nodiscard]] Handle open_child(hid_t group, const std::string& name) const {
    if (!hdf5::exists(group, name)) {
      refuse(fmt::format("no such dataset; {} holds {}", here_.empty() ? "/" : here_, listed(hdf5::children(group))));
    }
    const hid_t child = H5Oopen(group, name.c_str(), H5P_DEFAULT);
    if (child >= 0) return Handle(child);
    const std::string target = hdf5::link_target(group, name);
    refuse(target.empty() ? "is damaged and cannot be opened" : "links to " + target + ", which cannot be opened");
  }

  void enter_dataset(const Handle& dataset, const std::string& path) {
    found_.dataset = dataset;
    found_.dataset_path = path;
    found_.shape = hdf5::shape_of(dataset);
    if (found_.shape.empty()) refuse("is a single value, not a column");
    found_.indices.assign(found_.shape.size() - 1, Selection::kWholeAxis);
    for (std::size_t axis = 1; axis < found_.shape.size(); ++axis) axes_.push_back({found_.shape[axis], 0, axis - 1});
    enter_type(Handle(H5Dget_type(dataset)));
  }

  void enter_type(Handle type) {
    for (; H5Tget_class(type) == H5T_ARRAY; type = Handle(H5Tget_super(type))) {
      auto stride = static_cast<i64>(H5Tget_size(type));
      for (const i64 extent : array_shape(type)) axes_.push_back({extent, stride /= extent, 0});
    }
    type_ = type;
  }

  void step_inside(const std::string& step) {
    const bool has_fields = H5Tget_class(type_) == H5T_COMPOUND;
    if (const auto index = whole_number(step); index && !axes_.empty()) {
      const OpenAxis axis = axes_.front();
      if (*index >= axis.extent) refuse(fmt::format("{} has {} columns, counted from 0", here_, axis.extent));
      if (axis.member_stride == 0) found_.indices[axis.position] = *index;
      found_.offset += *index * axis.member_stride;
      axes_.erase(axes_.begin());
    } else if (const int field = has_fields ? H5Tget_member_index(type_, step.c_str()) : -1; field >= 0) {
      found_.offset += static_cast<i64>(H5Tget_member_offset(type_, static_cast<unsigned>(field)));
      enter_type(Handle(H5Tget_member_type(type_, static_cast<unsigned>(field))));
    } else if (has_fields) {
      refuse(fmt::format("{} has no field {}; it has {}", here_, step, listed(field_names(type_))));
    } else {
      refuse(here_ + (axes_.empty() ? " is a single column already" : " has no fields; its columns count from 0"));
    }
  }

  hid_t file_;
  Selection found_;
  std::string here_;
  Handle type_;
  std::vector<OpenAxis> axes_;
};

}  // namespace

Selection select_column(hid_t file, const std::string& path) { return Walk(file, path).finish(); }

Handle plain_number_type(const Handle& type) {
  if (H5Tget_class(type) == H5T_ENUM) return Handle(H5Tget_super(type));
  if (H5Tget_class(type) != H5T_BITFIELD) return type;
  Handle twin(H5Tcopy(H5T_STD_U8LE));
  check(H5Tset_precision(twin, 8 * H5Tget_size(type)));
  check(H5Tset_order(twin, H5Tget_order(type)));
  return twin;
}

std::string type_name(hid_t type) {
  const Handle plain = plain_number_type(Handle(H5Tcopy(type)));
  if (const auto widened = hdf5::lossless_type(plain)) return name_of(stored_type_of(type, *widened));
  switch (H5Tget_class(plain)) {
    case H5T_INTEGER: return fmt::format("int{}", 8 * H5Tget_size(type));
    case H5T_FLOAT: return fmt::format("float{}", 8 * H5Tget_size(type));
    case H5T_STRING: return "strings";
    case H5T_VLEN: return "lists of variable length";
    case H5T_REFERENCE: return "references";
    default: return "opaque values";
  }
}

hdf5::Shape array_shape(hid_t array_type) {
  std::vector<hsize_t> extents(static_cast<std::size_t>(check(H5Tget_array_ndims(array_type))));
  check(H5Tget_array_dims2(array_type, extents.data()));
  return {extents.begin(), extents.end()};
}

std::vector<std::string> field_names(hid_t compound_type) {
  std::vector<std::string> names;
  for (int field = 0; field < H5Tget_nmembers(compound_type); ++field) {
    char* name = H5Tget_member_name(compound_type, static_cast<unsigned>(field));
    names.emplace_back(name);
    H5free_memory(name);
  }
  return names;
}

std::vector<std::string> path_steps(const std::string& path) {
  std::vector<std::string> steps;
  for (std::size_t first = 0, last = 0; first < path.size(); first = last + 1) {
    last = std::min(path.find('/', first), path.size());
    std::string step = path.substr(first, last - first);
    if (!step.empty() && step != ".") steps.push_back(std::move(step));
  }
  return steps;
}

std::string absolute_path(const std::string& group, const std::string& path) {
  std::string joined;
  const std::string whole = path.starts_with('/') ? path : group + "/" + path;
  for (const std::string& step : path_steps(whole)) joined.append("/").append(step);
  return joined.empty() ? "/" : joined;
}

std::optional<i64> whole_number(std::string_view step) {
  i64 number = 0;
  const auto [end, failure] = std::from_chars(step.data(), step.data() + step.size(), number);
  if (failure != std::errc{} || end != step.data() + step.size() || step.starts_with('-')) return std::nullopt;
  return number;
}

std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t kShown = 24;
  std::string text = names.empty() ? "nothing" : names.front();
  for (std::size_t k = 1; k < std::min(names.size(), kShown); ++k) text += ", " + names[k];
  return names.size() > kShown ? fmt::format("{} and {} more", text, names.size() - kShown) : text;
}

}  // namespace scatter::input
