scatter_layer(generate
  SOURCES generate.cpp particles.cpp
  LINKS scatter_hdf5 scatter_output)
