scatter_layer(hdf5
  SOURCES attribute.cpp compressors.cpp dataset.cpp file.cpp handle.cpp
  LINKS HDF5::HDF5 PkgConfig::lzf PkgConfig::blosc PkgConfig::zstd)
