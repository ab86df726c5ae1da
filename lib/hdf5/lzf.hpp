// h5py's LZF filter, which HDF5 does not bring.
#pragma once

#include <hdf5.h>

namespace scatter::hdf5 {

inline constexpr H5Z_filter_t kLzfFilter = 32000;

void register_lzf();

}  // namespace scatter::hdf5
