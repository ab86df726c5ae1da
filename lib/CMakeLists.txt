# The library: everything that touches Kokkos. The slowest files to compile come first.
# Strategies, statistics, ops and shapes are found by folder, so a new one needs only its line in
# include/scatter/tables.hpp.
file(GLOB strategies CONFIGURE_DEPENDS strategies/*.cpp strategies/quantiles/*.cpp)
file(GLOB statistics CONFIGURE_DEPENDS workloads/statistics/*.cpp)
add_library(scatter_kernels STATIC
  mapping/maps.cpp mapping/tiling.cpp ${strategies}
  strategies/exact/exact.cpp strategies/exact/device/sums.cpp strategies/exact/origins.cpp
  workloads/accumulator.cpp workloads/batches.cpp workloads/contention.cpp workloads/deposit.cpp workloads/edges.cpp
  workloads/category_axis.cpp workloads/category_finder.cpp workloads/extents.cpp ${statistics}
  workloads/histogram.cpp workloads/plan.cpp workloads/resources.cpp workloads/routes.cpp workloads/scatter.cpp
  workloads/totals.cpp arithmetic/ops.cpp arithmetic/rounding.cpp core/memory.cpp core/pool.cpp core/runtime.cpp)
if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  file(GLOB_RECURSE cpu_sources CONFIGURE_DEPENDS strategies/exact/cpu/*.cpp)
  target_sources(scatter_kernels PRIVATE mapping/linear_bins.cpp ${cpu_sources})
endif()
foreach(folder arithmetic/ops mapping/shapes)
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.hpp)
  list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
  list(JOIN headers "" includes)
  cmake_path(GET folder FILENAME kind)
  file(CONFIGURE OUTPUT generated/all_${kind}.hpp CONTENT "${includes}")
endforeach()
target_include_directories(scatter_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
scatter_configure(scatter_kernels)
set_target_properties(scatter_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME kernels)
target_compile_options(scatter_kernels PRIVATE -fno-semantic-interposition)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # Some strip loops cannot be vectorised for the oldest CPUs, and `&` on comparisons keeps others branch-free.
  target_compile_options(scatter_kernels PRIVATE -Wno-pass-failed -Wno-bitwise-instead-of-logical)
endif()
target_include_directories(scatter_kernels PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(scatter_kernels PRIVATE Kokkos::kokkos)
if(Kokkos_DEVICES MATCHES CUDA AND NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  target_compile_options(scatter_kernels PRIVATE --fmad=false --expt-relaxed-constexpr)
endif()

# These use long double or ask the CPU what it is, so they stay away from Kokkos and a GPU's compiler.
add_library(scatter_host_only OBJECT core/machine.cpp core/schedule_model.cpp workloads/bounds.cpp workloads/categories.cpp workloads/defaults.cpp)
scatter_configure(scatter_host_only)
set_target_properties(scatter_host_only PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(scatter_host_only PRIVATE include)
target_sources(scatter_kernels PRIVATE $<TARGET_OBJECTS:scatter_host_only>)

# What other programs link: the kernels, and Kokkos for <scatter/scatter.hpp>.
add_library(scatter INTERFACE)
add_library(scatter::scatter ALIAS scatter)
target_link_libraries(scatter INTERFACE scatter_kernels Kokkos::kokkos)
target_compile_features(scatter INTERFACE cxx_std_20)
