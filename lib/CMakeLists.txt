# The library: everything that touches Kokkos. The slowest files to compile come first.
add_library(scatter_kernels STATIC
  mapping/mapping.cpp mapping/tiling.cpp
  strategies/atomic.cpp strategies/scatterview.cpp strategies/sort.cpp strategies/tiled.cpp
  strategies/engine.cpp strategies/in_place.cpp strategies/key_sorter.cpp strategies/team_tiles.cpp
  strategies/exact/exact.cpp strategies/exact/gpu_sums.cpp strategies/exact/sums.cpp
  workloads/accumulator.cpp workloads/binding.cpp workloads/deposit.cpp workloads/edges.cpp workloads/histogram.cpp
  workloads/plan.cpp workloads/scatter.cpp workloads/surveys.cpp workloads/totals.cpp
  arithmetic/rounding.cpp core/memory.cpp core/runtime.cpp)
if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  target_sources(scatter_kernels PRIVATE
    strategies/exact/buckets.cpp strategies/exact/cpu_sums.cpp strategies/exact/cpu_updates.cpp
    strategies/exact/limb_table.cpp strategies/exact/stencil_kernels.cpp strategies/exact/table_kernels.cpp strategies/exact/table_shape.cpp strategies/exact/tile_finisher.cpp
    strategies/exact/tile_hands.cpp strategies/exact/front_tables.cpp strategies/exact/pool.cpp strategies/exact/tile_kernels.cpp strategies/exact/tile_pieces.cpp
    strategies/exact/tile_store.cpp)
endif()
scatter_configure(scatter_kernels)
set_target_properties(scatter_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME kernels)
target_compile_options(scatter_kernels PRIVATE -fno-semantic-interposition)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # Some batch loops cannot be vectorised for the oldest CPUs, and `&` on comparisons keeps others branch-free.
  target_compile_options(scatter_kernels PRIVATE -Wno-pass-failed -Wno-bitwise-instead-of-logical)
endif()
target_include_directories(scatter_kernels PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(scatter_kernels PRIVATE Kokkos::kokkos)
if(Kokkos_DEVICES MATCHES CUDA AND NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  target_compile_options(scatter_kernels PRIVATE --fmad=false --expt-relaxed-constexpr)
endif()

# This uses long double, so it stays away from Kokkos and a GPU's compiler.
add_library(scatter_bounds OBJECT workloads/bounds.cpp)
scatter_configure(scatter_bounds)
set_target_properties(scatter_bounds PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(scatter_bounds PRIVATE include)
target_sources(scatter_kernels PRIVATE $<TARGET_OBJECTS:scatter_bounds>)

# What other programs link: the kernels, and Kokkos for <scatter/scatter.hpp>.
add_library(scatter INTERFACE)
add_library(scatter::scatter ALIAS scatter)
target_link_libraries(scatter INTERFACE scatter_kernels Kokkos::kokkos)
target_compile_features(scatter INTERFACE cxx_std_20)
