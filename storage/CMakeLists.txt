find_package(OpenSSL REQUIRED)
find_package(Protobuf REQUIRED)
find_package(RocksDB CONFIG REQUIRED)

set(generated_root ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(generated ${generated_root}/storage/stored.pb)
file(MAKE_DIRECTORY ${generated_root})
add_custom_command(
  OUTPUT ${generated}.cc ${generated}.h
  COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} --cpp_out=${generated_root}
          ${CMAKE_CURRENT_SOURCE_DIR}/stored.proto
  DEPENDS stored.proto)
add_library(whorl_stored STATIC ${generated}.cc)
target_include_directories(whorl_stored SYSTEM PUBLIC ${generated_root})
target_link_libraries(whorl_stored PUBLIC protobuf::libprotobuf)

whorl_library(storage
  SOURCES backups.cc check.cc codec.cc data_directory.cc database.cc digest.cc layout.cc
          pages.cc rocks_instance.cc store.cc table_files.cc
  DEPS whorl::minutiae whorl::search absl::time
  PRIVATE_DEPS whorl_stored absl::cleanup absl::flat_hash_set absl::strings OpenSSL::Crypto
               RocksDB::rocksdb-shared)

add_subdirectory(ledger)
