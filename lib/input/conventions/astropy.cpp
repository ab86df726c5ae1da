// astropy's tables. A masked column has a second field, NAME.mask, and a dataset beside the table lists the units.
#include <yaml-cpp/yaml.h>

#include "hdf5/file.hpp"
#include "input/conventions/convention.hpp"

namespace scatter::input {
namespace {

constexpr const char* kHeaderSuffix = ".__table_column_meta__";

bool has_mask(hid_t table, const std::string& field) {
  const hdf5::Handle type(H5Dget_type(table));
  if (H5Tget_class(type) != H5T_COMPOUND || H5Tget_member_index(type, field.c_str()) < 0) return false;
  const int mask = H5Tget_member_index(type, (field + ".mask").c_str());
  if (mask < 0) return false;
  hdf5::Handle flags(H5Tget_member_type(type, static_cast<unsigned>(mask)));
  if (H5Tget_class(flags) == H5T_ARRAY) flags = hdf5::Handle(H5Tget_super(flags));
  return type_name(flags) == "bool";
}

/// The lines of a YAML document that describes the table. Empty if there is none.
std::vector<std::string> header_of(hid_t table) {
  const auto [group, name] = place_of(table);
  const std::string header = name + kHeaderSuffix;
  return hdf5::exists(group, header) ? hdf5::read_texts(hdf5::open(group, header)) : std::vector<std::string>();
}

std::string unit_of(hid_t table, const std::string& field) {
  // Only the list of columns is parsed. What follows it can be long, and is the user's own.
  std::string columns;
  for (const std::string& line : header_of(table)) {
    if (line.starts_with("meta:")) break;
    columns += line + "\n";
  }
  try {
    for (const YAML::Node& column : YAML::Load(columns)["datatype"]) {
      if (column["name"].as<std::string>("") == field) return column["unit"].as<std::string>("");
    }
  } catch (const YAML::Exception&) {  // NOLINT(bugprone-empty-catch): the numbers are usable without a unit
  }
  return "";
}

class Astropy : public Convention {
 public:
  [[nodiscard]] std::string format_of(hid_t object) const override {
    return hdf5::is_dataset(object) && !header_of(object).empty() ? "astropy" : "";
  }

  void explain(const Selection& selection, Meaning& meaning) const override {
    if (selection.fields.size() != 1) return;
    const std::string& field = selection.fields[0];
    if (const std::string unit = unit_of(selection.dataset, field); !unit.empty()) meaning.units = unit;
    if (!has_mask(selection.dataset, field)) return;
    meaning.mask = selection.dataset_path + "/" + field + ".mask";
    for (const i64 index : selection.indices) meaning.mask += "/" + std::to_string(index);
  }

  [[nodiscard]] bool is_bookkeeping(hid_t parent, const std::string& name) const override {
    if (!hdf5::is_dataset(parent)) return name.ends_with(kHeaderSuffix);
    return name.ends_with(".mask") && has_mask(parent, name.substr(0, name.rfind('.')));
  }
};

}  // namespace

const Convention& astropy_convention() {
  static const Astropy convention;
  return convention;
}

}  // namespace scatter::input
