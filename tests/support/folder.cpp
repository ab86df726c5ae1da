#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "support.hpp"

namespace scatter::test {

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "scatter-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Words Folder::files() const {
  Words names;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

void Folder::write_text(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << text;
}

std::string Folder::read_text(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(path_ / name, std::ios::binary).rdbuf();
  return text.str();
}

void Folder::write_array(const std::string& file, const std::string& dataset, const void* data, Type type, i64 count,
                         int components) const {
  const hdf5::Handle handle = has(file) ? hdf5::open_file_for_writing(path_ / file) : hdf5::create_file(path_ / file);
  const hdf5::Shape extents = components > 0 ? hdf5::Shape{count / components, components} : hdf5::Shape{count};
  hdf5::write_rows(hdf5::create_dataset(handle, dataset, hdf5::native(type), extents), hdf5::native(type), 0,
                   extents[0], data);
}

void Folder::read_array(const std::string& file, const std::string& dataset, void* data, Type type) const {
  const hdf5::Handle handle = hdf5::open_file(path_ / file);
  hdf5::check(H5Dread(hdf5::open(handle, dataset), hdf5::native(type), H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
}

std::vector<i64> Folder::shape(const std::string& file, const std::string& dataset) const {
  return hdf5::shape_of(hdf5::open(hdf5::open_file(path_ / file), dataset));
}

double Folder::number_attribute(const std::string& file, const std::string& object, const std::string& name) const {
  return hdf5::read_number(hdf5::open(hdf5::open_file(path_ / file), object), name).as<double>();
}

std::string Folder::text_attribute(const std::string& file, const std::string& object, const std::string& name) const {
  return hdf5::read_string(hdf5::open(hdf5::open_file(path_ / file), object), name);
}

}  // namespace scatter::test
