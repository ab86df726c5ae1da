#include <algorithm>

#include "hdf5/dataset.hpp"
#include "output/views.hpp"

namespace scatter::output {
namespace {

using hdf5::check;
using hdf5::Handle;

Handle selection(const std::vector<i64>& shape, const Block& block) {
  Handle space = hdf5::create_space(shape);
  const std::vector<hsize_t> start(block.start.begin(), block.start.end());
  const std::vector<hsize_t> count(block.count.begin(), block.count.end());
  const std::vector<hsize_t> once(shape.size(), 1);
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, once.data(), count.data()));
  return space;
}

/// HDF5 reads a source's name as a format, in which % is special.
std::string source_name(hid_t dataset) {
  std::string name;
  for (const char letter : hdf5::object_name(dataset)) name.append(letter == '%' ? 2 : 1, letter);
  return name;
}

}  // namespace

Handle create_virtual(hid_t parent, const std::string& name, const std::vector<i64>& shape,
                      const std::vector<Mapping>& mappings) {
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  for (const auto& [source, from, to] : mappings) {
    check(H5Pset_virtual(creation, selection(shape, to), ".", source_name(source).c_str(),
                         selection(hdf5::shape_of(source), from)));
  }
  const Handle type(H5Dget_type(mappings.at(0).source));
  return Handle(H5Dcreate2(parent, name.c_str(), type, hdf5::create_space(shape), H5P_DEFAULT, creation, H5P_DEFAULT),
                "cannot create " + name);
}

Handle create_alias(hid_t parent, const std::string& name, const Handle& source) {
  const std::vector<i64> shape = hdf5::shape_of(source);
  if (std::ranges::count(shape, 0) > 0) return hdf5::create_dataset(parent, name, Handle(H5Dget_type(source)), shape);
  const Block whole{std::vector<i64>(shape.size()), shape};
  return create_virtual(parent, name, shape, {{source, whole, whole}});
}

}  // namespace scatter::output
