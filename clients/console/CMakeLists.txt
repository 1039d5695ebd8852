# `whorl console` is part of the `whorl` program, and reads files as its other commands do.

find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Protobuf REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)

set(generated_root ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(messages ${generated_root}/clients/console/console.pb)
file(MAKE_DIRECTORY ${generated_root})
add_custom_command(
  OUTPUT ${messages}.cc ${messages}.h
  COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR}/proto -I${PROJECT_SOURCE_DIR}
          --cpp_out=${generated_root} ${CMAKE_CURRENT_SOURCE_DIR}/console.proto
  DEPENDS console.proto)
add_library(whorl_console_messages STATIC ${messages}.cc)
target_include_directories(whorl_console_messages SYSTEM PUBLIC ${generated_root})
target_link_libraries(whorl_console_messages PUBLIC whorl::messages)

file(GLOB page CONFIGURE_DEPENDS page/*.css page/*.html page/*.js page/*.svg)
add_custom_command(
  OUTPUT page_files.cc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page}" -DOUTPUT=page_files.cc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${page}
  VERBATIM)

whorl_library(console_site
  SOURCES gate.cc site.cc ${CMAKE_CURRENT_BINARY_DIR}/page_files.cc
  DEPS absl::statusor absl::synchronization
  PRIVATE_DEPS whorl::base absl::str_format absl::strings OpenSSL::Crypto PkgConfig::httplib)

target_sources(whorl PRIVATE calls.cc console_command.cc dropped_file.cc pictures.cc)
target_link_libraries(whorl PRIVATE whorl::console_site whorl_console_messages PkgConfig::lept)
