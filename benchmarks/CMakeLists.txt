add_library(scatter_bench MODULE module.cpp)
scatter_configure(scatter_bench)
target_link_libraries(scatter_bench PRIVATE scatter_kernels)
set_target_properties(scatter_bench PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Calls within the module are direct, as in a program that links the library.
target_link_options(scatter_bench PRIVATE LINKER:-Bsymbolic)
