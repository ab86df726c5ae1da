#include "hdf5/lzf.hpp"

#include <lzf.h>

#include <cerrno>
#include <limits>

#include "hdf5/handle.hpp"

namespace scatter::hdf5 {
namespace {

/// Returns the new length, or 0 on failure. The third parameter, if stored, is the size of a chunk.
std::size_t apply_lzf(unsigned flags, std::size_t parameter_count, const unsigned* parameters, std::size_t length,
                      std::size_t* capacity, void** buffer) {
  const bool decoding = (flags & H5Z_FLAG_REVERSE) != 0;
  const auto convert = decoding ? lzf_decompress : lzf_compress;
  std::size_t room = decoding && parameter_count >= 3 && parameters[2] != 0 ? parameters[2] : length;
  for (; room > 0 && room <= std::numeric_limits<unsigned>::max(); room *= 2) {
    void* result = H5allocate_memory(room, false);
    if (result == nullptr) break;
    errno = 0;
    const unsigned made = convert(*buffer, static_cast<unsigned>(length), result, static_cast<unsigned>(room));
    if (made > 0) {
      H5free_memory(std::exchange(*buffer, result));
      *capacity = room;
      return made;
    }
    const bool needs_more_room = decoding && errno == E2BIG;
    H5free_memory(result);
    if (!needs_more_room) break;
  }
  return 0;
}

}  // namespace

void register_lzf() {
  const H5Z_class2_t filter{H5Z_CLASS_T_VERS, kLzfFilter, 1, 1, "lzf", nullptr, nullptr, apply_lzf};
  check(H5Zregister(&filter), "cannot register the LZF filter");
}

}  // namespace scatter::hdf5
