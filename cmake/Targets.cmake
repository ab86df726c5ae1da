# What all of the project's targets share.

function(scatter_configure target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  # These follow the user's flags, so neither fast-math nor FMA contraction can change a result.
  target_compile_options(${target} PRIVATE
    -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math
    -Wall -Wextra $<$<BOOL:${SCATTER_WERROR}>:-Werror>)
  # GCC 12 sees overlaps in std::string's own operator+.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()

# A layer of the program: scatter_layer(NAME SOURCES ... LINKS ...) makes the target scatter_NAME.
# Layers do not see Kokkos, which keeps them away from a GPU's compiler.
function(scatter_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;LINKS")
  add_library(scatter_${name} STATIC ${layer_SOURCES})
  scatter_configure(scatter_${name})
  target_link_libraries(scatter_${name} PUBLIC scatter_kernels fmt::fmt ${layer_LINKS})
  target_compile_options(scatter_${name} PRIVATE $<$<CONFIG:Release>:-O2>)
endfunction()

# scatter_test(NAME SOURCES ... LINKS ...) makes the Catch2 program test_NAME.
function(scatter_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LINKS")
  add_executable(test_${name} ${test_SOURCES})
  scatter_configure(test_${name})
  target_link_libraries(test_${name} PRIVATE scatter_test_main ${test_LINKS})
  target_compile_options(test_${name} PRIVATE $<$<CONFIG:Release>:-O0>)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()
