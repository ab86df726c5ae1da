add_executable(scatter-app arguments.cpp diff.cpp generate.cpp inspect.cpp job.cpp main.cpp merge.cpp report.cpp
                           run.cpp running.cpp schema.cpp spinning.cpp startup.cpp sweep.cpp version.cpp)
scatter_configure(scatter-app)
target_link_libraries(scatter-app PRIVATE scatter_run scatter_generate CLI11::CLI11)
# Nothing here is hot, and the parser's header takes long to optimise.
target_compile_options(scatter-app PRIVATE $<$<CONFIG:Release>:-O0>)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS
  "SCATTER_VERSION=\"${PROJECT_VERSION}\";SCATTER_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")

# With GCC's OpenMP runtime inside the program, spinning.cpp need not start it twice. A shared Kokkos has its own.
get_target_property(kokkos_library Kokkos::kokkoscore TYPE)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND Kokkos_DEVICES MATCHES OPENMP AND kokkos_library STREQUAL STATIC_LIBRARY)
  set(static_gomp -Wl,--whole-archive,-l:libgomp.a,--no-whole-archive,--as-needed)
  include(CheckLinkerFlag)
  check_linker_flag(CXX ${static_gomp} SCATTER_STATIC_GOMP)
  if(SCATTER_STATIC_GOMP)
    target_link_options(scatter-app PRIVATE ${static_gomp})
    set_source_files_properties(spinning.cpp PROPERTIES COMPILE_DEFINITIONS SCATTER_STATIC_GOMP)
  endif()
endif()
