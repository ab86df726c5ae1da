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
  if(SCATTER_STATIC_HDF5)
    # The archives lie beside the shared libraries.
    list(TRANSFORM HDF5_HL_LIBRARIES REPLACE "(libhdf5[a-z_]*)\\.so$" "\\1.a" OUTPUT_VARIABLE static_hdf5_hl)
    list(TRANSFORM HDF5_LIBRARIES REPLACE "(libhdf5[a-z_]*)\\.so$" "\\1.a" OUTPUT_VARIABLE static_hdf5)
    set_target_properties(HDF5::HDF5 PROPERTIES INTERFACE_LINK_LIBRARIES "${static_hdf5_hl};${static_hdf5}"
                          # Filter plugins call back into HDF5.
                          INTERFACE_LINK_OPTIONS "LINKER:--as-needed,--export-dynamic-symbol=H5*")
    set(SCATTER_HDF5_HL HDF5::HDF5)
  else()
    set(SCATTER_HDF5_HL hdf5::hdf5_hl)
  endif()
  find_package(CLI11 REQUIRED)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(yaml_cpp REQUIRED IMPORTED_TARGET yaml-cpp)
  pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
  pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
  pkg_check_modules(lzf REQUIRED IMPORTED_TARGET liblzf)
  pkg_check_modules(blosc REQUIRED IMPORTED_TARGET blosc>=1.16)
  pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
  pkg_check_modules(sleef REQUIRED IMPORTED_TARGET sleef>=3.5)
  find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
  find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)
  if(SCATTER_MPI)
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI COMPONENTS CXX)
  endif()
endif()
