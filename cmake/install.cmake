include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/omicast)
install(DIRECTORY include/omicast DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

# One export for each library, so that only those who ask for io need its dependencies.
foreach(library omicast omicast_io)
  if(TARGET ${library})
    install(TARGETS ${library} EXPORT ${library}-targets)
    install(EXPORT ${library}-targets NAMESPACE omicast:: DESTINATION ${package_dir})
  endif()
endforeach()

write_basic_package_version_file(omicast-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/omicast-config.cmake ${PROJECT_BINARY_DIR}/omicast-config-version.cmake
  DESTINATION ${package_dir})
