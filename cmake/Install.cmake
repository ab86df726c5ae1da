# What `cmake --install` and CPack deliver.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/scatter)

install(TARGETS scatter scatter_kernels EXPORT scatter INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY lib/include/ TYPE INCLUDE)
install(EXPORT scatter NAMESPACE scatter:: FILE scatterTargets.cmake DESTINATION ${package_dir})

# The library only works with the Kokkos that it was built on, so a private one goes along.
set(private_kokkos ${PROJECT_SOURCE_DIR}/.deps/kokkos)
set(kokkos_hint ${Kokkos_DIR})
cmake_path(IS_PREFIX private_kokkos ${Kokkos_DIR} NORMALIZE kokkos_is_private)
if(kokkos_is_private)
  set(kokkos_hint ${CMAKE_INSTALL_LIBDIR}/scatter/kokkos)
  install(DIRECTORY ${private_kokkos}/ DESTINATION ${kokkos_hint} USE_SOURCE_PERMISSIONS)
endif()
configure_package_config_file(cmake/scatterConfig.cmake.in scatterConfig.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS kokkos_hint)
write_basic_package_version_file(scatterConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/scatterConfig.cmake ${PROJECT_BINARY_DIR}/scatterConfigVersion.cmake
        DESTINATION ${package_dir})

if(SCATTER_PROGRAM)
  set(data_dir ${CMAKE_INSTALL_DATADIR}/scatter-app)
  set_target_properties(scatter-app PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS scatter-app)
  install(DIRECTORY configs data DESTINATION ${data_dir})
  install(FILES apps/scatter-app/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
          RENAME scatter-app)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:scatter-app>\" schema
                OUTPUT_FILE \"${PROJECT_BINARY_DIR}/job.schema.json\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${PROJECT_BINARY_DIR}/job.schema.json DESTINATION ${data_dir})
endif()
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "scatter-app maintainers")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(MPI_CXX_FOUND)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS mpi-default-bin)
endif()
include(CPack)
