#include "hdf5/attribute.hpp"

#include <algorithm>
#include <scatter/error.hpp>

#include "hdf5/dataset.hpp"

namespace scatter::hdf5 {
namespace {

void write_strings(hid_t object, const std::string& name, const std::vector<std::string>& texts, const Shape& shape,
                   Length length) {
  const Handle type(H5Tcopy(H5T_C_S1));
  if (length == Length::variable) {
    check(H5Tset_size(type, H5T_VARIABLE));
    check(H5Tset_cset(type, H5T_CSET_UTF8));
    std::vector<const char*> pointers;
    pointers.reserve(texts.size());
    for (const std::string& text : texts) pointers.push_back(text.c_str());
    write_attribute(object, name, type, shape, static_cast<const void*>(pointers.data()));
    return;
  }
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, text.size());
  std::string packed;
  for (const std::string& text : texts) packed.append(text).append(width - text.size(), '\0');
  check(H5Tset_size(type, width));
  check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  write_attribute(object, name, type, shape, packed.data());
}

struct OpenAttribute {
  OpenAttribute(hid_t owner, const std::string& name) : object(owner), label("the attribute " + name) {
    if (!has_attribute(object, name)) refuse("is missing");
    id = Handle(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    type = Handle(H5Aget_type(id));
    count = static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(id)))));
  }

  [[noreturn]] void refuse(const char* why) const { throw Error(describe(object) + ": " + label + " " + why); }

  void read(hid_t memory_type, void* data) const {
    if (count > 0 && H5Aread(id, memory_type, data) < 0) fail("cannot read " + label, object);
  }

  hid_t object;
  std::string label;
  Handle id, type;
  std::size_t count = 0;
};

/// Long doubles are common in openPMD's attributes, and PyTables stores a bool as a bit field.
std::optional<Type> number_type(hid_t type) {
  if (H5Tget_class(type) == H5T_BITFIELD) return Type::uint64;
  return H5Tget_class(type) == H5T_FLOAT ? Type::float64 : lossless_type(type);
}

template <class T>
T first_of(const std::vector<T>& elements, hid_t object, const std::string& name) {
  if (elements.empty()) OpenAttribute(object, name).refuse("is empty");
  return elements.front();
}

}  // namespace

bool has_attribute(hid_t object, const std::string& name) { return H5Aexists(object, name.c_str()) > 0; }

void write_attribute(hid_t object, const std::string& name, hid_t type, const Shape& shape, const void* data) {
  const std::string what = "cannot write the attribute " + name;
  if (has_attribute(object, name)) check(H5Adelete(object, name.c_str()), what);
  const Handle space = create_space(shape);
  const Handle attribute(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT), what);
  if (H5Sget_simple_extent_npoints(space) > 0) check(H5Awrite(attribute, type, data), what);
}

void write_attribute(hid_t object, const std::string& name, const std::string& text, Length length) {
  write_strings(object, name, {text}, {}, length);
}

void write_attribute(hid_t object, const std::string& name, const std::vector<std::string>& texts, Length length) {
  write_strings(object, name, texts, {static_cast<i64>(texts.size())}, length);
}

void write_flag(hid_t object, const std::string& name, bool flag) {
  const Handle type(H5Tenum_create(H5T_NATIVE_INT8));
  constexpr std::int8_t kNo = 0;
  constexpr std::int8_t kYes = 1;
  check(H5Tenum_insert(type, "FALSE", &kNo));
  check(H5Tenum_insert(type, "TRUE", &kYes));
  write_attribute(object, name, type, {}, flag ? &kYes : &kNo);
}

std::vector<Number> read_numbers(hid_t object, const std::string& name) {
  const OpenAttribute attribute(object, name);
  const auto type = number_type(attribute.type);
  if (!type) attribute.refuse("is not a number");
  return with_type(*type, [&](auto zero) {
    std::vector<decltype(zero)> values(attribute.count);
    attribute.read(H5Tget_class(attribute.type) == H5T_BITFIELD ? H5T_NATIVE_B64 : native(*type), values.data());
    return std::vector<Number>(values.begin(), values.end());
  });
}

Number read_number(hid_t object, const std::string& name) { return first_of(read_numbers(object, name), object, name); }

std::vector<std::string> read_strings(hid_t object, const std::string& name) {
  const OpenAttribute attribute(object, name);
  if (H5Tget_class(attribute.type) != H5T_STRING) attribute.refuse("is not text");
  if (H5Tis_variable_str(attribute.type) > 0) {
    std::vector<std::string> texts;
    std::vector<char*> pointers(attribute.count);
    attribute.read(attribute.type, static_cast<void*>(pointers.data()));
    for (char* text : pointers) {
      texts.emplace_back(text != nullptr ? text : "");
      H5free_memory(text);
    }
    return texts;
  }
  const std::size_t width = H5Tget_size(attribute.type);
  const Handle padded(H5Tcopy(attribute.type));
  if (H5Tget_strpad(padded) == H5T_STR_SPACEPAD) check(H5Tset_strpad(padded, H5T_STR_NULLPAD));
  std::string packed(attribute.count * width, '\0');
  attribute.read(padded, packed.data());
  return unpack_texts(packed, width);
}

std::string read_string(hid_t object, const std::string& name) {
  return first_of(read_strings(object, name), object, name);
}

std::vector<Number> find_numbers(hid_t object, const std::string& name) {
  if (!has_attribute(object, name) || !number_type(OpenAttribute(object, name).type)) return {};
  return read_numbers(object, name);
}

std::optional<double> find_real(hid_t object, const std::string& name) {
  const std::vector<Number> numbers = find_numbers(object, name);
  return numbers.empty() ? std::nullopt : std::optional(numbers[0].as<double>());
}

std::optional<std::string> find_string(hid_t object, const std::string& name) {
  if (!has_attribute(object, name) || H5Tget_class(OpenAttribute(object, name).type) != H5T_STRING) return std::nullopt;
  const std::vector<std::string> texts = read_strings(object, name);
  return texts.empty() ? "" : texts[0];
}

std::vector<std::string> attribute_names(hid_t object) {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5A_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  if (H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &names) < 0)
    fail("has attributes that cannot be listed", object);
  return names;
}

}  // namespace scatter::hdf5
