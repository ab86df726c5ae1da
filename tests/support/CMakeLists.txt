add_library(scatter_test_support STATIC folder.cpp process.cpp)
scatter_configure(scatter_test_support)
target_compile_options(scatter_test_support PRIVATE $<$<CONFIG:Release>:-O0>)
target_link_libraries(scatter_test_support PUBLIC scatter_hdf5)
add_dependencies(scatter_test_support scatter-app)

set(launcher "")
if(SCATTER_MPI AND MPI_CXX_FOUND AND MPIEXEC_EXECUTABLE)
  set(launcher ${MPIEXEC_EXECUTABLE})
endif()
target_compile_definitions(scatter_test_support PRIVATE
  SCATTER_APP="$<TARGET_FILE:scatter-app>" SCATTER_MPIEXEC="${launcher}" SCATTER_SOURCE="${PROJECT_SOURCE_DIR}")
