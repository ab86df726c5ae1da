scatter_layer(expression SOURCES node.cpp operations.cpp program.cpp)
# Its loops must be vectorised.
set_source_files_properties(operations.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
