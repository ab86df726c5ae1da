scatter_test(workloads SOURCES driver.cpp categories.cpp contention.cpp deposit.cpp extreme_rows.cpp histogram.cpp
  many_rows.cpp memory.cpp quantiles.cpp scatter.cpp vector_values.cpp
  LINKS PkgConfig::mpfr)
if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  target_sources(test_workloads PRIVATE many_workers.cpp plans.cpp)
  target_include_directories(test_workloads PRIVATE ${PROJECT_BINARY_DIR}/lib/generated)
  target_link_libraries(test_workloads PRIVATE Kokkos::kokkos)
endif()
if(Kokkos_DEVICES MATCHES OPENMP AND NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  target_sources(test_workloads PRIVATE openmp.cpp)
  set_source_files_properties(openmp.cpp PROPERTIES COMPILE_OPTIONS -fopenmp)
endif()
