scatter_layer(hdf5
  SOURCES attribute.cpp dataset.cpp file.cpp handle.cpp lzf.cpp
  LINKS HDF5::HDF5 PkgConfig::lzf)
