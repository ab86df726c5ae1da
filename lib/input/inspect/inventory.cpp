#include "input/inspect/inventory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "input/files.hpp"
#include "input/particles/openpmd.hpp"
#include "input/particles/snapshot.hpp"
#include "input/paths.hpp"
#include "input/storage/filters.hpp"
#include "input/storage/holders.hpp"
#include "input/storage/virtual_dataset.hpp"

namespace scatter::input {
namespace {

using hdf5::Handle;

/// Throws if the dataset cannot be read. A virtual one may have gaps, since a job need not read those.
std::string storage_of(hid_t dataset) {
  const std::vector<Holder> holders = holders_of(dataset, whole(Shape(hdf5::shape_of(dataset).size(), 0)));
  if (is_virtual(dataset)) return fmt::format("virtual, {} sources", holders.size() - 1);
  if (holders.size() > 1) return "external, in " + holders[0].file.filename().string();
  const Shape chunk = hdf5::chunk_shape(dataset);
  std::string text = chunk.empty() ? "contiguous" : "chunks " + shape_text(chunk);
  for (const Filter& filter : filters_of(dataset)) text += ", " + filter.name;
  return text;
}

bool is_auxiliary(hid_t dataset) {
  const bool is_unwritten = !is_virtual(dataset) && H5Dget_storage_size(dataset) == 0;
  return is_unwritten || hdf5::find_string(dataset, "CLASS") == "DIMENSION_SCALE";
}

class Lister {
 public:
  Lister(hid_t file, Inventory& inventory) : file_(file), inventory_(inventory) {}

  void add_all() {
    add_object("/");
    // A group is listed before what it holds.
    std::set<std::string> hidden;
    for (const std::string& link : hdf5::descendants(file_)) {
      const std::string path = "/" + link, parent = path.substr(0, path.rfind('/'));
      or_note_problem([&] {
        if (hidden.contains(parent) || is_bookkeeping(hdf5::open(file_, parent + "/"), path.substr(parent.size() + 1)))
          hidden.insert(path);
        else
          add_object(path);
      });
    }
  }

 private:
  template <class Add>
  void or_note_problem(const Add& add) {
    try {
      add();
    } catch (const Error& error) {
      const std::string message = error.what(), own_file = hdf5::file_name(file_) + ", ";
      inventory_.problems.push_back(message.substr(message.starts_with(own_file) ? own_file.size() : 0));
    }
  }

  void add_object(const std::string& path) {
    or_note_problem([&] {
      const hid_t id = H5Oopen(file_, path.c_str(), H5P_DEFAULT);
      if (id < 0) select_column(file_, path, true);
      const Handle object(id);
      std::vector<std::string>& formats = inventory_.formats;
      if (const std::string format = format_of(object); !format.empty() && std::ranges::count(formats, format) == 0)
        formats.push_back(format);
      if (hdf5::is_dataset(object)) return add_dataset(path, object);
      if (H5Iget_type(object) != H5I_GROUP) return;
      if (is_constant_component(object) && is_openpmd(file_)) {
        const auto value = hdf5::read_number(object, "value").as<double>();
        inventory_.columns.push_back({path, {}, "constant", fmt::format("{}", value)});
      }
      for (const Alias& alias : aliases_in(object)) or_note_problem([&] { add_alias(path, object, alias); });
    });
  }

  void add_alias(const std::string& group_path, hid_t group, const Alias& alias) {
    const std::string path = absolute_path(group_path, "./" + alias.name);
    if (alias.steps.size() == 1) return add_dataset(path, hdf5::open(group, alias.steps[0]));
    const Selection selection = select_column(file_, path, true);
    add_column(
        {.path = path, .shape = {selection.rows()}, .storage = storage_of(selection.dataset), .first_column = path});
  }

  void add_dataset(const std::string& path, hid_t dataset) {
    ColumnEntry entry{.path = path, .shape = hdf5::shape_of(dataset), .first_column = path};
    if (entry.shape.empty()) return;
    entry.storage = storage_of(dataset);
    entry.is_auxiliary = is_auxiliary(dataset);
    const Arrangement arrangement = arrangement_of(dataset);
    if (arrangement.reversed) std::ranges::reverse(entry.shape);
    if (arrangement.has_vectors && entry.shape.size() == 2 && std::ranges::count(entry.shape, 1) > 0)
      entry.shape = {entry.shape[0] * entry.shape[1]};
    if (arrangement.is_placeholder) entry.shape = {0};
    for (std::size_t axis = 1; axis < entry.shape.size(); ++axis) entry.first_column += "/0";
    add_fields(entry, dataset, Handle(H5Dget_type(dataset)));
  }

  /// Adds one entry for each field of numbers.
  void add_fields(ColumnEntry entry, hid_t dataset, Handle type) {
    for (; H5Tget_class(type) == H5T_ARRAY; type = Handle(H5Tget_super(type))) {
      for (const i64 extent : hdf5::array_shape(type)) {
        entry.shape.push_back(extent);
        entry.first_column += "/0";
      }
      entry.is_field = true;
    }
    if (H5Tget_class(type) == H5T_COMPOUND) {
      const std::vector<std::string> names = hdf5::field_names(type);
      for (unsigned field = 0; field < names.size(); ++field) {
        if (is_bookkeeping(dataset, names[field])) continue;
        ColumnEntry member = entry;
        member.path += "/" + names[field];
        member.first_column += "/" + names[field];
        member.is_field = true;
        add_fields(member, dataset, Handle(H5Tget_member_type(type, field)));
      }
    } else if (hdf5::lossless_type(plain_number_type(type))) {
      or_note_problem([&] { add_column(entry); });
    } else {
      inventory_.problems.push_back(entry.path + ": " + type_name(type));
    }
  }

  void add_column(ColumnEntry entry) {
    const Formula formula = column_formula(file_, entry.first_column, true);
    const StoredColumn& stored = *stored_columns(formula.values)[0];
    entry.type = stored.selection.is_placeholder ? "empty" : name_of(stored.selection.stored);
    entry.meaning = stored.meaning;
    inventory_.columns.push_back(std::move(entry));
  }

  hid_t file_;
  Inventory& inventory_;
};

}  // namespace

Inventory take_inventory(const std::filesystem::path& file) {
  identity_of(file);
  const Handle handle = hdf5::open_file(file);
  Inventory inventory{std::filesystem::absolute(file), {}, piece_count(handle)};
  if (is_openpmd(handle)) {
    inventory.formats.push_back("openPMD " + hdf5::read_string(handle, "openPMD"));
  } else if (is_snapshot(handle)) {
    inventory.formats.emplace_back("snapshot (Gadget, AREPO, SWIFT or GIZMO)");
  }
  try {
    require_no_writer(file);
  } catch (const Error& error) {
    inventory.problems.emplace_back(error.what());
  }
  for (const SpeciesName& name : species_in(handle)) {
    try {
      inventory.species.push_back({name, open_species(handle, name.name, name.path, true)->length()});
    } catch (const Error& error) {
      inventory.problems.emplace_back(error.what());
    }
  }
  Lister(handle, inventory).add_all();
  return inventory;
}

}  // namespace scatter::input
