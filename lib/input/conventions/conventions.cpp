// The list of conventions, and what they say together.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "input/conventions/convention.hpp"
#include "job/number_text.hpp"
#include "text/text.hpp"

namespace scatter::input {
namespace {

/// A format comes before one that it builds on.
auto conventions() {
  return std::array{&astropy_convention(), &matlab_convention(), &netcdf_convention(), &pandas_convention(),
                    &pytables_convention()};
}

}  // namespace

std::string Meaning::changes() const {
  std::vector<std::string> parts, numbers;
  if (flips_sign) parts.emplace_back("_Unsigned");
  if (scale != 1) parts.push_back(fmt::format("times {}", scale));
  if (offset != 0) parts.push_back(fmt::format("plus {}", offset));
  for (const Number& number : missing) numbers.push_back(number_text(number));
  if (!numbers.empty()) parts.push_back("missing: " + listed(numbers));
  if (!mask.empty()) parts.emplace_back("masked");
  return parts.empty() ? "" : listed(parts);
}

std::string format_of(hid_t object) {
  for (const Convention* convention : conventions()) {
    if (std::string format = convention->format_of(object); !format.empty()) return format;
  }
  return "";
}

std::vector<Alias> aliases_in(hid_t group) {
  for (const Convention* convention : conventions()) {
    if (std::vector<Alias> aliases = convention->aliases_in(group); !aliases.empty()) return aliases;
  }
  return {};
}

Arrangement arrangement_of(hid_t dataset) {
  Arrangement arrangement;
  for (const Convention* convention : conventions()) convention->arrange(dataset, arrangement);
  return arrangement;
}

Meaning meaning_of(const Selection& selection) {
  Meaning meaning;
  if (selection.is_placeholder) return meaning;
  for (const char* name : {"unit", "Units", "units"})
    meaning.units = hdf5::find_string(selection.dataset, name).value_or(meaning.units);
  for (const Convention* convention : conventions()) convention->explain(selection, meaning);
  return meaning;
}

bool is_bookkeeping(hid_t parent, const std::string& name) {
  return std::ranges::any_of(conventions(), [&](const Convention* one) { return one->is_bookkeeping(parent, name); });
}

std::vector<std::string> names_of(const std::vector<Alias>& aliases) {
  std::vector<std::string> names;
  names.reserve(aliases.size());
  for (const Alias& alias : aliases) names.push_back(alias.name);
  return names;
}

std::pair<hdf5::Handle, std::string> place_of(hid_t dataset) {
  const std::string path = hdf5::object_name(dataset);
  const std::size_t name_start = path.rfind('/') + 1;
  return {hdf5::open(dataset, name_start > 0 ? path.substr(0, name_start) : "/"), path.substr(name_start)};
}

}  // namespace scatter::input
