# What is installed beside the programs, and the Debian packages that `cpack` makes of it all.

# The compiler's C++ runtime is newer than Debian's, so the programs bring it along. They find it
# the same way in the build tree, where CMake would otherwise have them search the current folder.
set(runtime_dir lib/whorl)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${runtime_dir})
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(REAL_PATH ${path} path)
  file(CREATE_LINK ${path} ${PROJECT_BINARY_DIR}/${runtime_dir}/${library} SYMBOLIC)
  install(FILES ${path} RENAME ${library} DESTINATION ${runtime_dir})
endforeach()
set_target_properties(whorl whorld PROPERTIES
  INSTALL_RPATH $ORIGIN/../${runtime_dir} BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS whorl whorld)

install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
  \"${CMAKE_CURRENT_SOURCE_DIR}/write-man-pages.sh\" \"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"
  \"${CMAKE_CURRENT_BINARY_DIR}/man1\")")
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man1 TYPE MAN)
foreach(program whorl whorld)
  install(FILES completion.bash RENAME ${program}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
install(DIRECTORY ../docs/ ghz prometheus DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/whorl OPTIONAL)

# The service names absolute paths, so only the package has it.
install(FILES systemd/whorld.service systemd/whorl-backup.service systemd/whorl-backup.timer
  DESTINATION /lib/systemd/system COMPONENT service EXCLUDE_FROM_ALL)
install(FILES debian/whorld.conf DESTINATION /etc/whorl COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Whorl project")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_COMPONENTS_ALL programs service libraries)

set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME whorl)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SUGGESTS gnuplot-nox)
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "The daemon whorld and the command whorl.")

set(CPACK_DEBIAN_SERVICE_PACKAGE_NAME whorl-server)
set(CPACK_DEBIAN_SERVICE_PACKAGE_SECTION net)
set(CPACK_DEBIAN_SERVICE_PACKAGE_DEPENDS "whorl (= ${PROJECT_VERSION}), adduser, openssl")
set(CPACK_DEBIAN_SERVICE_DESCRIPTION "Runs whorld as a service, with its gallery encrypted.")
set(CPACK_DEBIAN_SERVICE_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_SERVICE_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)

set(CPACK_DEBIAN_LIBRARIES_PACKAGE_NAME libwhorl-dev)
set(CPACK_DEBIAN_LIBRARIES_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARIES_PACKAGE_DEPENDS "libabsl-dev, libgrpc++-dev, libhwy-dev, \
libleptonica-dev, libprotobuf-dev, pkgconf, protobuf-compiler-grpc")
set(CPACK_DEBIAN_LIBRARIES_DESCRIPTION "The C++ client and the matching core, as a CMake package.")

foreach(component IN LISTS CPACK_COMPONENTS_ALL)
  string(TOUPPER CPACK_DEBIAN_${component}_PACKAGE_NAME package)
  install(FILES ../LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/${${package}}
    COMPONENT ${component} EXCLUDE_FROM_ALL)
endforeach()

include(CPack)
