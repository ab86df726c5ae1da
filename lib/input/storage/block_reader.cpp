#include "input/storage/block_reader.hpp"

namespace scatter::input {

using hdf5::Handle;

bool has_pointers(hid_t type) {
  switch (H5Tget_class(type)) {
    case H5T_VLEN:
    case H5T_REFERENCE: return true;
    case H5T_STRING: return H5Tis_variable_str(type) > 0;
    case H5T_ARRAY: return has_pointers(Handle(H5Tget_super(type)));
    case H5T_COMPOUND:
      for (int field = 0; field < H5Tget_nmembers(type); ++field) {
        if (has_pointers(Handle(H5Tget_member_type(type, static_cast<unsigned>(field))))) return true;
      }
      return false;
    default: return false;
  }
}

std::unique_ptr<BlockReader> make_block_reader(const Handle& dataset, const Window& window) {
  std::unique_ptr<BlockReader> reader;
  if (!has_pointers(Handle(H5Dget_type(dataset)))) {
    reader = make_contiguous_reader(dataset);
    if (!reader) reader = make_chunk_reader(dataset, window);
  }
  if (!reader) reader = make_stack_reader(dataset, window);
  return reader ? std::move(reader) : in_layers(make_library_reader(dataset, window), dataset, window);
}

}  // namespace scatter::input
