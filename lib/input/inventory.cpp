#include "input/inventory.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "input/files.hpp"
#include "input/filters.hpp"
#include "input/openpmd.hpp"
#include "input/snapshot.hpp"
#include "input/virtual_dataset.hpp"

namespace scatter::input {
namespace {

using hdf5::Handle;

std::string shape_text(const hdf5::Shape& shape) {
  std::string text;
  for (const i64 extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return fmt::format("({})", text);
}

/// Throws if the dataset cannot be read.
std::string storage_of(hid_t dataset) {
  require_filters(dataset);
  if (const std::size_t sources = source_files(dataset).size(); sources > 0)
    return fmt::format("virtual, {} sources", sources);
  const hdf5::Shape chunk = chunk_shape(dataset);
  std::string text = chunk.empty() ? "contiguous" : "chunks " + shape_text(chunk);
  for (const Filter& filter : filters_of(dataset)) text += ", " + filter.name;
  return text;
}

/// Adds one entry for each field of numbers.
void add_fields(ColumnEntry entry, Handle type, Inventory& inventory) {
  for (; H5Tget_class(type) == H5T_ARRAY; type = Handle(H5Tget_super(type))) {
    for (const i64 extent : array_shape(type)) entry.shape.push_back(extent);
  }
  if (H5Tget_class(type) == H5T_COMPOUND) {
    const std::vector<std::string> names = field_names(type);
    for (unsigned field = 0; field < names.size(); ++field) {
      add_fields({entry.path + "/" + names[field], entry.shape, "", entry.storage},
                 Handle(H5Tget_member_type(type, field)), inventory);
    }
    return;
  }
  entry.type = type_name(type);
  if (hdf5::lossless_type(plain_number_type(type))) {
    inventory.columns.push_back(std::move(entry));
  } else {
    inventory.problems.push_back(entry.path + ": " + entry.type);
  }
}

void add_link(hid_t file, const std::string& path, Inventory& inventory) {
  try {
    const hid_t id = H5Oopen(file, path.c_str(), H5P_DEFAULT);
    if (id < 0) select_column(file, path);
    const Handle object(id);
    if (is_constant_component(object) && is_openpmd(file)) {
      inventory.columns.push_back(
          {path, {}, "constant", fmt::format("{}", hdf5::read_number(object, "value").as<double>())});
    } else if (hdf5::is_dataset(object) && !hdf5::shape_of(object).empty()) {
      add_fields({path, hdf5::shape_of(object), "", storage_of(object)}, Handle(H5Dget_type(object)), inventory);
    }
  } catch (const Error& error) {
    inventory.problems.emplace_back(error.what());
  }
}

std::vector<std::string> all_links(hid_t file) {
  std::vector<std::string> paths;
  const auto collect = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->push_back(std::string("/") + name);
    return 0;
  };
  if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, collect, &paths) < 0) hdf5::fail("cannot be listed", file);
  return paths;
}

std::string format_of(hid_t file) {
  if (is_openpmd(file)) return "openPMD " + hdf5::read_string(file, "openPMD");
  return is_snapshot(file) ? "snapshot (Gadget, AREPO, SWIFT or GIZMO)" : "HDF5";
}

/// A comment line. Names come from the file, so any that could end the comment are escaped.
std::string comment(const std::string& text) {
  const bool harmless = std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; });
  return "# " + (harmless ? text : yaml_text(text)) + "\n";
}

}  // namespace

Inventory take_inventory(const std::filesystem::path& file) {
  identity_of(file);
  const Handle handle = hdf5::open_file(file);
  Inventory inventory{std::filesystem::absolute(file), format_of(handle), piece_count(handle)};
  for (const SpeciesName& name : species_in(handle)) {
    try {
      const std::unique_ptr<Species> species = open_species(handle, name.path, std::nullopt);
      inventory.species.push_back({name, species ? species->length() : 0});
    } catch (const Error& error) {
      inventory.problems.emplace_back(error.what());
    }
  }
  for (const std::string& path : all_links(handle)) add_link(handle, path, inventory);
  return inventory;
}

std::string describe(const Inventory& inventory) {
  std::string text = comment("File:   " + inventory.file.string()) + comment("Format: " + inventory.format);
  if (inventory.pieces > 1)
    text += comment(fmt::format("Pieces: {}; the counts below are this file's", inventory.pieces));
  if (!inventory.species.empty()) text += "#\n# Species:\n";
  for (const auto& [id, rows] : inventory.species) {
    const std::string iteration = id.iteration ? fmt::format(" in iteration {}", *id.iteration) : "";
    text += comment(fmt::format("  {}{}: {} particle{}", id.name, iteration, rows, rows == 1 ? "" : "s"));
  }
  std::size_t path_width = 0;
  std::size_t shape_width = 0;
  for (const ColumnEntry& column : inventory.columns) {
    path_width = std::max(path_width, column.path.size());
    shape_width = std::max(shape_width, shape_text(column.shape).size());
  }
  if (!inventory.columns.empty()) text += "#\n# Columns:\n";
  for (const ColumnEntry& column : inventory.columns) {
    text += comment(fmt::format("  {:{}}  {:{}}  {:8}  {}", column.path, std::min<std::size_t>(path_width, 72),
                                column.shape.empty() ? "" : shape_text(column.shape), shape_width, column.type,
                                column.storage));
  }
  if (!inventory.problems.empty()) text += "#\n# Not usable:\n";
  for (const std::string& problem : inventory.problems) text += comment("  " + problem);
  return text;
}

std::string yaml_text(const std::string& text) {
  YAML::Emitter emitter;
  emitter << YAML::DoubleQuoted << text;
  return emitter.c_str();
}

}  // namespace scatter::input
