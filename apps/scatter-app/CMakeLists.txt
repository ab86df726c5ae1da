add_executable(scatter-app arguments.cpp diff.cpp generate.cpp inspect.cpp job.cpp main.cpp merge.cpp run.cpp
                           running.cpp schema.cpp startup.cpp version.cpp)
scatter_configure(scatter-app)
target_link_libraries(scatter-app PRIVATE scatter_run scatter_generate CLI11::CLI11)
# Nothing here is hot, and the parser's header takes long to optimise.
target_compile_options(scatter-app PRIVATE $<$<CONFIG:Release>:-O0>)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS
  "SCATTER_VERSION=\"${PROJECT_VERSION}\";SCATTER_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
