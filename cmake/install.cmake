include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/omicast)
install(DIRECTORY include/omicast DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

# One export for each library, so that only those who ask for io or mpi need their dependencies.
foreach(library omicast omicast_io omicast_mpi)
  if(TARGET ${library})
    install(TARGETS ${library} EXPORT ${library}-targets)
    install(EXPORT ${library}-targets NAMESPACE omicast:: DESTINATION ${package_dir})
  endif()
endforeach()

write_basic_package_version_file(omicast-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/omicast-config.cmake ${PROJECT_BINARY_DIR}/omicast-config-version.cmake
  DESTINATION ${package_dir})

# The paths are relative to the file, so that an installation can be moved.
set(pkg_config_dir ${CMAKE_INSTALL_DATADIR}/pkgconfig)
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
function(install_pkg_config name requires)
  configure_file(cmake/omicast.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${pkg_config_dir})
endfunction()
install_pkg_config(omicast "eigen3 >= 3.4")
if(TARGET omicast_io)
  install_pkg_config(omicast-io "omicast zlib nlohmann_json")
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME omicast-${PROJECT_VERSION})
  include(CPack)
endif()
