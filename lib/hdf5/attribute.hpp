// Attributes. Writing replaces one of the same name; reading throws if there is none.
#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "hdf5/handle.hpp"

namespace scatter::hdf5 {

enum class Length : std::uint8_t { variable, fixed };
using Shape = std::vector<i64>;

bool has_attribute(hid_t object, const std::string& name);

/// An empty `shape` makes a scalar.
void write_attribute(hid_t object, const std::string& name, hid_t type, const Shape& shape, const void* data);

void write_attribute(hid_t object, const std::string& name, const std::string& text, Length length = Length::variable);
void write_attribute(hid_t object, const std::string& name, const std::vector<std::string>& texts,
                     Length length = Length::variable);

template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
void write_attribute(hid_t object, const std::string& name, T number) {
  write_attribute(object, name, native(type_of<T>()), {}, &number);
}

template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
void write_attribute(hid_t object, const std::string& name, const std::vector<T>& numbers) {
  write_attribute(object, name, native(type_of<T>()), {static_cast<i64>(numbers.size())}, numbers.data());
}

/// As h5py stores a bool.
void write_flag(hid_t object, const std::string& name, bool flag);

/// All elements, of a scalar or an array of any numeric type.
std::vector<Number> read_numbers(hid_t object, const std::string& name);

template <class T>
std::vector<T> read_vector(hid_t object, const std::string& name) {
  std::vector<T> values;
  for (const Number& number : read_numbers(object, name)) values.push_back(number.as<T>());
  return values;
}

/// The first element.
Number read_number(hid_t object, const std::string& name);

/// Strings of fixed or variable length.
std::vector<std::string> read_strings(hid_t object, const std::string& name);
std::string read_string(hid_t object, const std::string& name);

// These give nothing where the attribute is absent, or is of another type.
std::vector<Number> find_numbers(hid_t object, const std::string& name);
std::optional<double> find_real(hid_t object, const std::string& name);
std::optional<std::string> find_string(hid_t object, const std::string& name);

std::vector<std::string> attribute_names(hid_t object);

}  // namespace scatter::hdf5
