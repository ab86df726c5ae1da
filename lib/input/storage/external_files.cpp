#include "input/storage/external_files.hpp"

#include <fmt/core.h>

#include <array>
#include <climits>
#include <scatter/error.hpp>

#include "input/files.hpp"
#include "input/storage/box.hpp"

namespace scatter::input {

std::vector<ExternalFile> external_files(hid_t dataset) {
  const hdf5::Handle creation(H5Dget_create_plist(dataset));
  const int count = H5Pget_external_count(creation);
  std::vector<ExternalFile> files;
  i64 rest = count > 0 ? whole(hdf5::shape_of(dataset)).elements() * hdf5::element_size(dataset) : 0;
  for (int k = 0; k < count && rest > 0; ++k) {
    std::array<char, PATH_MAX + 1> name{};
    off_t offset = 0;
    hsize_t room = 0;
    hdf5::check(H5Pget_external(creation, static_cast<unsigned>(k), PATH_MAX, name.data(), &offset, &room));
    const ExternalFile file{locate_file(hdf5::file_name(dataset), name.data(), "HDF5_EXTFILE_PREFIX"), offset,
                            static_cast<i64>(std::min(room, static_cast<hsize_t>(rest)))};
    if (file.path.empty()) {
      throw Error(
          fmt::format("{}: keeps its data in the file {}, which is missing", hdf5::describe(dataset), name.data()));
    }
    if (const auto size = static_cast<i64>(std::filesystem::file_size(file.path)); size - file.offset < file.bytes) {
      throw Error(fmt::format("{}: needs {} bytes of the file {}, which has only {}", hdf5::describe(dataset),
                              file.offset + file.bytes, file.path.string(), size));
    }
    files.push_back(file);
    rest -= file.bytes;
  }
  return files;
}

}  // namespace scatter::input
