// netCDF-4, and the CF attributes for packed and missing numbers, which other HDF5 files borrow too.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "input/conventions/convention.hpp"
#include "job/number_text.hpp"

namespace scatter::input {
namespace {

using Kind = StoredType::Kind;

/// netCDF puts this before the name of a variable that shares its name with a dimension and is not its coordinate.
constexpr std::string_view kRenamed = "_nc4_non_coord_";

bool is_netcdf_file(hid_t object) {
  const hdf5::Handle root = hdf5::open(object, "/");
  return hdf5::has_attribute(root, "_NCProperties") || hdf5::has_attribute(root, "_nc3_strict");
}

bool is_bare_dimension(hid_t dataset) {
  return hdf5::find_string(dataset, "NAME").value_or("").starts_with("This is a netCDF dimension but not");
}

/// What netCDF puts in entries that were never written.
Number default_fill(StoredType type) {
  if (type.kind == Kind::floating) return 0x1.ep122;
  const u64 all_ones = ~u64{0} >> (64 - type.bits);
  const int from_end = type.bits == 64 ? 1 : 0;
  if (type.kind == Kind::signed_integer) return -static_cast<i64>(all_ones / 2) + from_end;
  return all_ones - static_cast<u64>(from_end);
}

bool fills_by_default(const Selection& selection) {
  const hid_t dataset = selection.dataset;
  // Bytes have no number to spare, so netCDF's own tools assume no default for them.
  if (selection.stored.bits == 8) return false;
  if (is_netcdf_file(dataset) || hdf5::has_attribute(dataset, "_Netcdf4Dimid") ||
      hdf5::has_attribute(dataset, "_Netcdf4Coordinates")) {
    return true;
  }
  // Files from before netCDF 4.4.1 do not name their writer, but it has told HDF5 the default.
  double fill = 0;
  return hdf5::has_attribute(dataset, "DIMENSION_LIST") &&
         H5Tequal(hdf5::Handle(H5Dget_type(dataset)), selection.number_type) > 0 &&
         hdf5::read_fill_value(dataset, H5T_NATIVE_DOUBLE, &fill) &&
         fill == default_fill(selection.stored).as<double>();
}

/// Some writers store a number as text.
std::vector<Number> numbers_in(hid_t dataset, const std::string& name) {
  const auto number = parse_number(hdf5::find_string(dataset, name).value_or(""));
  return number ? std::vector{*number} : hdf5::find_numbers(dataset, name);
}

/// xarray stores NaT as NumPy does, and names no fill value for it.
bool holds_times(const Selection& selection, const std::string& units) {
  constexpr std::array kUnits{"days", "hours", "minutes", "seconds", "milliseconds", "microseconds", "nanoseconds"};
  return selection.type == Type::int64 && std::ranges::count(kUnits, units.substr(0, units.find(' '))) > 0;
}

/// The nearest float16 that is finite, or the number itself.
double nearest_half(double number) {
  if (number == 0 || !(std::fabs(number) < 65520)) return number;
  const double unit = std::ldexp(1.0, std::max(std::ilogb(number), -14) - 10);
  return std::nearbyint(number / unit) * unit;
}

/// A marker as the column holds it: rounded to its float type, or with its bits read as the column's are.
Number as_stored(Number marker, StoredType type, bool flips_sign) {
  if (type.kind == Kind::floating && type.bits == 16) return nearest_half(marker.as<double>());
  if (type.kind == Kind::floating) return type.bits == 32 ? Number(marker.as<float>()) : marker;
  if (!flips_sign || !(std::fabs(marker.as<double>()) <= std::ldexp(1.0, type.bits))) return marker;
  const int unused = 64 - type.bits;
  const u64 bits = (marker.type == Type::float64 ? static_cast<u64>(marker.as<i64>()) : marker.bits) << unused;
  return type.kind == Kind::signed_integer ? Number(bits >> unused) : Number(static_cast<i64>(bits) >> unused);
}

void read_packing(hid_t dataset, const char* name, double& number, Meaning& meaning) {
  if (!hdf5::has_attribute(dataset, name)) return;
  const std::vector<Number> numbers = numbers_in(dataset, name);
  if (numbers.size() == 1 && std::isfinite(numbers[0].as<double>()))
    number = numbers[0].as<double>();
  else
    meaning.obstacle = fmt::format("has a {} that is not one finite number", name);
}

class Netcdf : public Convention {
 public:
  [[nodiscard]] std::string format_of(hid_t object) const override {
    return hdf5::has_attribute(object, "_NCProperties") || hdf5::has_attribute(object, "_Netcdf4Dimid") ? "netCDF" : "";
  }

  [[nodiscard]] std::vector<Alias> aliases_in(hid_t group) const override {
    std::vector<Alias> aliases;
    if (!is_netcdf_file(group)) return aliases;
    for (const std::string& name : hdf5::children(group)) {
      if (name.starts_with(kRenamed)) aliases.push_back({name.substr(kRenamed.size()), {name}});
    }
    return aliases;
  }

  void explain(const Selection& selection, Meaning& meaning) const override {
    const hid_t dataset = selection.dataset;
    if (is_bare_dimension(dataset)) meaning.obstacle = "only names a netCDF dimension, and holds no values";
    if (!selection.fields.empty()) return;
    const std::string is_unsigned = hdf5::find_string(dataset, "_Unsigned").value_or("");
    meaning.flips_sign = selection.stored.kind == Kind::signed_integer
                             ? is_unsigned == "true" || is_unsigned == "True"
                             : selection.stored.kind == Kind::unsigned_integer && is_unsigned == "false";
    read_packing(dataset, "scale_factor", meaning.scale, meaning);
    read_packing(dataset, "add_offset", meaning.offset, meaning);

    std::vector<Number> markers = numbers_in(dataset, "_FillValue");
    if (markers.empty() && fills_by_default(selection)) markers.push_back(default_fill(selection.stored));
    if (holds_times(selection, meaning.units) && is_netcdf_file(dataset)) markers.emplace_back(kNotATime);
    for (const Number& marker : numbers_in(dataset, "missing_value")) markers.push_back(marker);
    for (const Number& marker : markers) {
      const Number stored = as_stored(marker, selection.stored, meaning.flips_sign);
      if (std::ranges::count(meaning.missing, stored.bits, &Number::bits) == 0) meaning.missing.push_back(stored);
    }
  }

  [[nodiscard]] bool is_bookkeeping(hid_t parent, const std::string& name) const override {
    if (hdf5::is_dataset(parent)) return false;
    if (name.starts_with(kRenamed)) return true;
    const hid_t child = H5Oopen(parent, name.c_str(), H5P_DEFAULT);
    return child >= 0 && is_bare_dimension(hdf5::Handle(child));
  }
};

}  // namespace

const Convention& netcdf_convention() {
  static const Netcdf convention;
  return convention;
}

}  // namespace scatter::input
