#include "hdf5/file.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "hdf5/compressors.hpp"

namespace scatter::hdf5 {
namespace {

// HDF5 1.10 crashes in its exit handler if a file could not be closed, as on a full disk. The
// variable, unlike the access property, also reaches external links and virtual datasets' sources.
// Both must be settled before the first call into HDF5, wherever that is.
[[maybe_unused]] const bool configured = []() noexcept {
  H5dont_atexit();
  return setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1) == 0;
}();

void start_library() {
  static std::once_flag once;
  std::call_once(once, [] {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    register_compressors();
  });
}

Handle open_with(const std::filesystem::path& path, unsigned mode) {
  start_library();
  return Handle(H5Fopen(path.c_str(), mode, H5P_DEFAULT), "cannot open " + path.string() + " as HDF5");
}

herr_t collect_name(hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

Handle untimed(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  check(H5Pset_obj_track_times(properties, false));
  return properties;
}

}  // namespace

Handle open_file(const std::filesystem::path& path) { return open_with(path, H5F_ACC_RDONLY); }
Handle open_file_for_writing(const std::filesystem::path& path) { return open_with(path, H5F_ACC_RDWR); }

Handle create_file(const std::filesystem::path& path) {
  start_library();
  const Handle creation = untimed(H5P_FILE_CREATE);
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // The format of HDF5 1.8 is the oldest that holds attributes over 64 KiB. Virtual datasets need 1.10.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110));
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access), "cannot create " + path.string());
}

bool is_hdf5(const std::filesystem::path& path) {
  start_library();
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && H5Fis_hdf5(path.c_str()) > 0;
}

bool exists(hid_t parent, const std::string& path) { return H5Lexists(parent, path.c_str(), H5P_DEFAULT) > 0; }

Handle open(hid_t parent, const std::string& path) {
  const hid_t object = H5Oopen(parent, path.c_str(), H5P_DEFAULT);
  if (object < 0) fail("cannot open " + path, parent);
  return Handle(object);
}

bool is_dataset(hid_t object) { return H5Iget_type(object) == H5I_DATASET; }

std::string address_of(hid_t object) {
  H5O_info_t info{};
#if H5_VERSION_GE(1, 12, 0)
  check(H5Oget_info3(object, &info, H5O_INFO_BASIC));
  return {reinterpret_cast<const char*>(&info.token), sizeof info.token};
#else
  check(H5Oget_info2(object, &info, H5O_INFO_BASIC));
  return std::to_string(info.addr);
#endif
}

std::string link_target(hid_t parent, const std::string& name) {
  H5L_info_t link{};
  check(H5Lget_info(parent, name.c_str(), &link, H5P_DEFAULT));
  if (link.type == H5L_TYPE_HARD) return "";
  std::vector<char> value(link.u.val_size + 1);
  check(H5Lget_val(parent, name.c_str(), value.data(), link.u.val_size, H5P_DEFAULT));
  if (link.type != H5L_TYPE_EXTERNAL) return value.data();
  const char* file = nullptr;
  const char* object = nullptr;
  check(H5Lunpack_elink_val(value.data(), link.u.val_size, nullptr, &file, &object));
  return std::string(file) + ", " + object;
}

std::vector<std::string> children(hid_t group) {
  std::vector<std::string> names;
  if (H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name, &names) < 0)
    fail("cannot be listed", group);
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<std::string> descendants(hid_t group) {
  std::vector<std::string> paths;
  if (H5Lvisit(group, H5_INDEX_NAME, H5_ITER_INC, collect_name, &paths) < 0) fail("cannot be listed", group);
  return paths;
}

Handle create_group(hid_t parent, const std::string& path) {
  create_parents(parent, path);
  const Handle creation = untimed(H5P_GROUP_CREATE);
  return Handle(H5Gcreate2(parent, path.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT), "cannot create " + path);
}

void create_parents(hid_t parent, const std::string& path) {
  const std::size_t slash = path.rfind('/', path.find_last_not_of('/'));
  if (slash == 0 || slash == std::string::npos) return;
  const std::string above = path.substr(0, slash);
  if (!exists(parent, above)) create_group(parent, above);
}

}  // namespace scatter::hdf5
