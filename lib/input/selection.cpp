#include "input/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <numeric>
#include <scatter/error.hpp>

#include "expression/interpreter.hpp"
#include "hdf5/file.hpp"
#include "input/conventions/convention.hpp"
#include "input/paths.hpp"
#include "text/text.hpp"

namespace scatter::input {
namespace {

using hdf5::check;
using hdf5::field_names;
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
  Walk(hid_t file, const std::string& path, bool decode) : file_(file), decode_(decode) {
    found_.path = absolute_path("/", path);
    for (std::string& step : path_steps(path)) rest_.push_back(std::move(step));
  }

  Selection to_the_end() {
    Handle object = hdf5::open(file_, "/");
    for (; !hdf5::is_dataset(object); object = open_next(object)) {
      if (rest_.empty()) refuse("is a group, not a dataset; it holds " + listed(contents_of(object)));
    }
    enter_dataset(object);
    if (found_.is_placeholder) return found_;
    while (!rest_.empty()) step_inside();
    return finish();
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

  /// The path leads nowhere, so its text may be an expression.
  [[noreturn]] void refuse_step(const std::string& why, std::vector<std::string> names = {}) const {
    throw expression::NoSuchColumn(fmt::format("{}, {}: {}", hdf5::file_name(file_), found_.path, why), rest_.front(),
                                   std::move(names));
  }

  /// Takes the next steps if they spell `name`, which may have slashes, as "dE/dx" does.
  bool take(const std::string& name) {
    const std::vector<std::string> steps = path_steps(as_utf8(name));
    if (steps.empty() || steps.size() > rest_.size() ||
        !std::equal(steps.begin(), steps.end(), rest_.begin(),
                    [](const auto& a, const auto& b) { return a == as_utf8(b); }))
      return false;
    rest_.erase(rest_.begin(), rest_.begin() + std::ssize(steps));
    return true;
  }

  /// Takes the steps of the longest of `names` that they spell, and returns its position.
  std::optional<std::size_t> take_one_of(const std::vector<std::string>& names) {
    std::vector<std::size_t> order(names.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t k) { return std::pair(-std::ssize(names[k]), k); });
    const auto found = std::ranges::find_if(order, [&](std::size_t k) { return take(names[k]); });
    return found != order.end() ? std::optional(*found) : std::nullopt;
  }

  static std::vector<std::string> contents_of(hid_t group) {
    std::vector<std::string> names = names_of(aliases_in(group));
    for (const std::string& name : hdf5::children(group)) names.push_back(name);
    return names;
  }

  Handle open_next(hid_t group) {
    const std::vector<Alias> aliases = aliases_in(group);
    const std::deque<std::string> untaken = rest_;
    if (const auto alias = take_one_of(names_of(aliases))) {
      const std::vector<std::string>& steps = aliases[*alias].steps;
      // A path that goes on past one column means the link of that name, as /df/table/values_block_0 does.
      if (steps.size() > 1 && !rest_.empty() && hdf5::exists(group, untaken.front()))
        rest_ = untaken;
      else
        rest_.insert(rest_.begin(), steps.begin(), steps.end());
    }
    const auto name = find_link(group, rest_.front());
    if (!name) {
      const std::vector<std::string> names = contents_of(group);
      refuse_step(fmt::format("no such dataset; {} holds {}", here_.empty() ? "/" : here_, listed(names)), names);
    }
    rest_.pop_front();
    here_ += "/" + *name;
    if (const hid_t child = H5Oopen(group, name->c_str(), H5P_DEFAULT); child >= 0) return Handle(child);
    const std::string cause = hdf5::cause_of_failure(), target = hdf5::link_target(group, *name);
    if (!target.empty()) refuse(fmt::format("links to {}, which cannot be opened: {}", target, cause));
    refuse(fmt::format("HDF5 {}.{} cannot open it: {}. It is damaged, or needs a newer HDF5", H5_VERS_MAJOR,
                       H5_VERS_MINOR, cause));
  }

  void enter_dataset(const Handle& dataset) {
    found_.dataset = dataset;
    found_.dataset_path = here_;
    found_.steps.assign(rest_.begin(), rest_.end());
    const Shape shape = hdf5::shape_of(dataset);
    found_.window.box = whole(shape);
    const Arrangement arrangement = arrangement_of(dataset);
    found_.is_placeholder = arrangement.is_placeholder;
    if (found_.is_placeholder) return;
    if (shape.empty()) refuse("is a single value, not a column");

    for (std::size_t axis = 0; axis < shape.size(); ++axis) axes_.push_back({shape[axis], 0, axis});
    if (decode_ && arrangement.reversed) std::ranges::reverse(axes_);
    const bool marks_rows = std::ranges::count(rest_, "*") > 0;
    if (decode_ && arrangement.has_vectors && shape.size() == 2 && std::ranges::count(shape, 1) > 0 && !marks_rows &&
        (rest_.empty() || !whole_number(rest_.front()))) {
      axes_.erase(axes_.begin() + (axes_[1].extent == 1 ? 1 : 0));
    }
    if (!marks_rows) mark_rows();
    enter_type(Handle(H5Dget_type(dataset)));
  }

  void mark_rows() {
    if (axes_.empty() || axes_.front().member_stride != 0)
      refuse("has more `*` steps than the dataset has axes; an array inside a field cannot hold rows");
    found_.window.row_axes.push_back(axes_.front().position);
    axes_.pop_front();
  }

  void enter_type(Handle type) {
    for (; H5Tget_class(type) == H5T_ARRAY; type = Handle(H5Tget_super(type))) {
      auto stride = static_cast<i64>(H5Tget_size(type));
      for (const i64 extent : hdf5::array_shape(type)) axes_.push_back({extent, stride /= extent, 0});
    }
    type_ = type;
  }

  void pick(i64 index) {
    const OpenAxis axis = axes_.front();
    if (index >= axis.extent) refuse_step(fmt::format("{} has {} columns, counted from 0", here_, axis.extent));
    if (axis.member_stride == 0) {
      found_.window.box.start[axis.position] = index;
      found_.window.box.count[axis.position] = 1;
    }
    found_.offset += index * axis.member_stride;
    found_.indices.push_back(index);
    axes_.pop_front();
  }

  void require_numbers() const {
    if (!hdf5::lossless_type(plain_number_type(type_)))
      refuse("holds " + type_name(type_) + ", which cannot be read as 64-bit numbers without loss");
  }

  void step_inside() {
    const std::string step = rest_.front();
    if (const auto index = whole_number(step); step == "*" || (index && !axes_.empty())) {
      index ? pick(*index) : mark_rows();
      rest_.pop_front();
      here_ += "/" + step;
      return;
    }
    if (H5Tget_class(type_) != H5T_COMPOUND) {
      require_numbers();
      refuse_step(here_ + (axes_.empty() ? " is a single column already" : " has no fields; its columns count from 0"));
    }
    const std::vector<std::string> names = field_names(type_);
    const auto field = take_one_of(names);
    if (!field) refuse_step(fmt::format("{} has no field {}; it has {}", here_, step, listed(names)), names);
    found_.fields.push_back(names[*field]);
    found_.offset += static_cast<i64>(H5Tget_member_offset(type_, static_cast<unsigned>(*field)));
    enter_type(Handle(H5Tget_member_type(type_, static_cast<unsigned>(*field))));
    here_ += "/" + names[*field];
  }

  Selection finish() {
    if (H5Tget_class(type_) == H5T_COMPOUND) refuse("is a table; add one of its fields: " + listed(field_names(type_)));
    require_numbers();
    found_.set_number_type(type_);
    if (axes_.size() > 1) {
      refuse(fmt::format("has {} dimensions; add an index, as in {}/0, or `*` steps for the axes that hold rows",
                         axes_.size() + 1, found_.path));
    }
    if (axes_.empty()) return found_;
    const OpenAxis last = axes_.front();
    if (last.extent < 1 || last.extent > kMaxComponents) {
      refuse(fmt::format("has {} components, and 1 to {} are possible. If its rows run along that axis, write {}/0/*",
                         last.extent, kMaxComponents, found_.path));
    }
    found_.components = static_cast<int>(last.extent);
    found_.member_stride = last.member_stride;
    if (last.member_stride == 0) found_.component_axis = last.position;
    return found_;
  }

  hid_t file_;
  bool decode_;
  Selection found_;
  /// The steps that were taken, and those to come.
  std::string here_;
  std::deque<std::string> rest_;
  Handle type_;
  std::deque<OpenAxis> axes_;
};

}  // namespace

void Selection::set_number_type(const Handle& element_type) {
  number_type = plain_number_type(element_type);
  type = *hdf5::lossless_type(number_type);
  stored = stored_type_of(element_type, type);
}

Selection select_column(hid_t file, const std::string& path, bool decode) {
  return Walk(file, path, decode).to_the_end();
}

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

}  // namespace scatter::input
