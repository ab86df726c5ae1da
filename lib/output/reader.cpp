#include "output/reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "job/number_text.hpp"
#include "output/overwrite.hpp"

namespace scatter {
namespace {

hdf5::Handle open_own_file(const std::filesystem::path& path) {
  hdf5::Handle file = hdf5::open_file(path);
  if (!hdf5::has_attribute(file, kFormatAttribute) || !hdf5::has_attribute(file, "job")) {
    throw Error(path.string() + " is not an output file of scatter-app");
  }
  if (const auto version = hdf5::read_number(file, kFormatAttribute).as<i64>(); version != kFormatVersion) {
    throw Error(
        fmt::format("{} has format {}, and this scatter-app reads format {}", path.string(), version, kFormatVersion));
  }
  return file;
}

}  // namespace

hdf5::Handle open_output(const std::filesystem::path& path) {
  hdf5::Handle file = open_own_file(path);
  if (!hdf5::exists(file, "results")) {
    throw Error(path.string() + " holds no finished results; 'scatter-app merge' makes them from parts");
  }
  return file;
}

std::string stored_job(const std::filesystem::path& path) { return hdf5::read_string(open_own_file(path), "job"); }

std::vector<std::string> attribute_texts(hid_t object, const std::string& name) {
  if (!hdf5::has_attribute(object, name)) return {};
  const hdf5::Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
  if (H5Tget_class(hdf5::Handle(H5Aget_type(attribute))) == H5T_STRING) return hdf5::read_strings(object, name);
  std::vector<std::string> texts;
  for (const Number& number : hdf5::read_numbers(object, name)) texts.push_back(number_text(number));
  return texts;
}

std::string joined(const std::vector<std::string>& texts, const std::string& separator) {
  return fmt::format("{}", fmt::join(texts, separator));
}

std::string joined(const std::vector<i64>& numbers, const std::string& separator) {
  return fmt::format("{}", fmt::join(numbers, separator));
}

}  // namespace scatter
