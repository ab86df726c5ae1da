scatter_layer(expression
  SOURCES arithmetic.cpp elementary.cpp formula.cpp functions.cpp interpreter.cpp logic.cpp node.cpp operations.cpp parser.cpp
          program.cpp tokens.cpp
  LINKS scatter_text PkgConfig::sleef)
# Only these files loop over rows, and their loops must be vectorised.
target_compile_options(scatter_expression PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(arithmetic.cpp elementary.cpp logic.cpp operations.cpp program.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

# SLEEF declares the functions of a vector unit only in files that are compiled for it.
function(add_sleef_loops width)
  add_library(scatter_sleef_${width} OBJECT sleef_loops.cpp)
  scatter_configure(scatter_sleef_${width})
  set_target_properties(scatter_sleef_${width} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(scatter_sleef_${width} PRIVATE SCATTER_WIDTH=${width})
  target_compile_options(scatter_sleef_${width} PRIVATE ${ARGN})
  target_link_libraries(scatter_sleef_${width} PRIVATE PkgConfig::sleef)
  target_sources(scatter_expression PRIVATE $<TARGET_OBJECTS:scatter_sleef_${width}>)
endfunction()
add_sleef_loops(1)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_sleef_loops(4 -mavx)
  add_sleef_loops(8 -mavx512f)
endif()
