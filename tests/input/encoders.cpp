#include <blosc.h>
#include <lzf.h>
#include <zstd.h>

#include "hdf5/compressors.hpp"
#include "input/fixture.hpp"

namespace scatter::test {
namespace {

/// Returns 0, which skips an optional filter, for a chunk that does not get smaller.
template <H5Z_filter_t Id>
std::size_t encode(unsigned /*flags*/, std::size_t /*count*/, const unsigned* /*parameters*/, std::size_t length,
                   std::size_t* /*capacity*/, void** buffer) {
  void* out = H5allocate_memory(length, false);
  std::size_t made = 0;
  if (Id == hdf5::kLzfFilter)
    made = lzf_compress(*buffer, static_cast<unsigned>(length), out, static_cast<unsigned>(length));
  if (Id == hdf5::kZstandardFilter) made = ZSTD_compress(out, length, *buffer, length, 1);
  if (Id == hdf5::kBloscFilter)
    made = static_cast<std::size_t>(blosc_compress_ctx(5, 1, 4, length, *buffer, out, length, "lz4", 0, 1));
  if (made > length) made = 0;
  if (made > 0) std::swap(*buffer, out);
  H5free_memory(out);
  return made;
}

template <H5Z_filter_t Id>
void register_encoder() {
  const H5Z_class2_t filter{H5Z_CLASS_T_VERS, Id, 1, 1, "encoder", nullptr, nullptr, encode<Id>};
  hdf5::check(H5Zregister(&filter));
}

}  // namespace

Encoders::Encoders() {
  // The first use of a file registers the decoders, so that must not come later.
  hdf5::is_hdf5("");
  register_encoder<hdf5::kLzfFilter>();
  register_encoder<hdf5::kZstandardFilter>();
  register_encoder<hdf5::kBloscFilter>();
}

Encoders::~Encoders() { hdf5::register_compressors(); }

}  // namespace scatter::test
