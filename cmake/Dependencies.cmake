# Finds what is installed. Nothing is downloaded.

# scripts/demo and scripts/test build Kokkos into .deps when the machine has none with a parallel back end.
find_package(Kokkos REQUIRED HINTS ${PROJECT_SOURCE_DIR}/.deps/kokkos)
if(Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Kokkos 3.4 or later is needed, but ${Kokkos_DIR} has ${Kokkos_VERSION}")
endif()
if(SCATTER_KOKKOS_DEVICE AND NOT SCATTER_KOKKOS_DEVICE IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "${Kokkos_DIR} has no ${SCATTER_KOKKOS_DEVICE} back end. Set Kokkos_ROOT to a Kokkos that "
                      "has, and remove ${PROJECT_BINARY_DIR}.")
endif()
message(STATUS "Kokkos ${Kokkos_VERSION} with ${Kokkos_DEVICES}")

if(SCATTER_PROGRAM)
  find_package(HDF5 1.10.5 REQUIRED COMPONENTS C HL)
  find_package(CLI11 REQUIRED)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(yaml_cpp REQUIRED IMPORTED_TARGET yaml-cpp)
  pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
  pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
  pkg_check_modules(lzf REQUIRED IMPORTED_TARGET liblzf)
  find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)
  if(SCATTER_MPI)
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI COMPONENTS CXX)
  endif()
endif()
