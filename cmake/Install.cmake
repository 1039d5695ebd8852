# `cmake --install` in two components: the programs with all that serves them, and the libraries
# with their CMake package.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Whorl)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME libraries)

foreach(target IN LISTS whorl_core_libraries ITEMS whorl_core whorl_client whorl_messages whorl_rpc)
  string(REGEX REPLACE "^whorl_" "" name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  # The first root holds whorl/v1/*.pb.h; the second, core/ and clients/ as in the source tree.
  install(TARGETS ${target} EXPORT WhorlTargets
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${CMAKE_INSTALL_INCLUDEDIR}/whorl)
endforeach()
install(EXPORT WhorlTargets NAMESPACE whorl:: DESTINATION ${package_dir})
write_basic_package_version_file(WhorlConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/WhorlConfig.cmake ${PROJECT_BINARY_DIR}/WhorlConfigVersion.cmake
  DESTINATION ${package_dir})

install(DIRECTORY core ${PROJECT_BINARY_DIR}/proto/generated/whorl/v1 proto/whorl/v1
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/whorl
  FILES_MATCHING PATTERN *.h PATTERN *.proto PATTERN *-inl.h EXCLUDE)
install(FILES clients/cpp/client.h clients/cpp/client_options.h
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/whorl/clients/cpp)

if(TARGET whorld)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
  add_subdirectory(deploy)
endif()
