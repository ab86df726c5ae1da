file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
scatter_layer(input
  SOURCES ${sources}
  LINKS scatter_expression scatter_hdf5 scatter_job PkgConfig::deflate PkgConfig::yaml_cpp)
# Only these files loop over rows. The others look at names and attributes, and compile sooner like this.
target_compile_options(scatter_input PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(storage/box.cpp storage/filters.cpp widen.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
