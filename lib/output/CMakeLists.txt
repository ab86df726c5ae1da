scatter_layer(output
  SOURCES atomic_file.cpp attributes.cpp comparison.cpp comparison_text.cpp compression.cpp contents.cpp diff.cpp difference.cpp
          digest.cpp dimensions.cpp openpmd.cpp overview.cpp overwrite.cpp reader.cpp sweep.cpp uhi.cpp virtual.cpp vtk.cpp writer.cpp
  LINKS scatter_job ${SCATTER_HDF5_HL} scatter_hdf5 PkgConfig::deflate PkgConfig::xxhash)
target_compile_definitions(scatter_output PRIVATE SCATTER_VERSION="${PROJECT_VERSION}"
  SCATTER_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
# Only three files loop over cells. The rest waits for HDF5, and compiles in half the time like this.
target_compile_options(scatter_output PRIVATE $<$<CONFIG:Release>:-O0>)
set_source_files_properties(compression.cpp difference.cpp overview.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
