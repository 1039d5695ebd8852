find_package(nlohmann_json REQUIRED)
find_package(RocksDB CONFIG REQUIRED)

whorl_test(server_test
  SOURCES access_test.cc cluster_test.cc crash_test.cc data_test.cc duplicates_test.cc
          explanation_test.cc faulty_disk.cc galleries_test.cc gallery_test.cc images_test.cc
          local_server.cc records_test.cc requests_test.cc
  DEPS whorl::api whorl::client whorl::cluster whorl::formats whorl::sample whorl::sample_files
       whorl::synth whorl_stored nlohmann_json::nlohmann_json RocksDB::rocksdb-shared)
target_compile_definitions(server_test PRIVATE WHORLD="$<TARGET_FILE:whorld>")
add_dependencies(server_test whorld)
