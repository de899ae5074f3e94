include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/muster)
install(TARGETS muster EXPORT muster-targets)
install(DIRECTORY include/muster TYPE INCLUDE)
install(EXPORT muster-targets NAMESPACE muster:: DESTINATION ${package_dir})
if(TARGET muster-cli)
  # CUDA's runtime is seldom on the loader's path.
  set_target_properties(muster-cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
if(TARGET muster-check)
  install(EXPORT muster-check-targets NAMESPACE muster:: DESTINATION ${package_dir})
endif()
install(FILES cmake/muster-check.cmake DESTINATION ${package_dir})

configure_package_config_file(cmake/muster-config.cmake.in muster-config.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(muster-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/muster-config.cmake ${PROJECT_BINARY_DIR}/muster-config-version.cmake
        DESTINATION ${package_dir})

# Builds what is installed, and nothing else.
add_custom_target(muster-installed)
foreach(target muster muster-cli muster-check)
  if(TARGET ${target})
    add_dependencies(muster-installed ${target})
  endif()
endforeach()
