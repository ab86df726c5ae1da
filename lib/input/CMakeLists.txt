scatter_layer(input
  SOURCES binding.cpp block_reader.cpp chunk_reader.cpp completion.cpp files.cpp filters.cpp formula.cpp input.cpp
          inventory.cpp openpmd.cpp segment_reader.cpp selection.cpp snapshot.cpp species.cpp starter_job.cpp
          stored_type.cpp survey.cpp virtual_dataset.cpp widen.cpp
  LINKS scatter_hdf5 scatter_job PkgConfig::deflate PkgConfig::yaml_cpp)
# Their loops must be vectorised.
set_source_files_properties(filters.cpp formula.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
