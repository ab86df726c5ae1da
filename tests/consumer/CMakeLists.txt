# Also a project of its own, which uses an installed scatter.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(scatter REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE scatter::scatter)
add_test(NAME consumer COMMAND consumer)
