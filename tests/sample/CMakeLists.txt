find_package(benchmark REQUIRED)
find_package(nlohmann_json REQUIRED)

whorl_library(sample_files
  SOURCES sample_files.cc
  DEPS whorl::image whorl::formats
  PRIVATE_DEPS absl::strings PkgConfig::lept)

whorl_test(sample_test
  SOURCES extractor_test.cc images_test.cc real_data_test.cc records_test.cc
  DEPS absl::strings nlohmann_json::nlohmann_json whorl::evaluation whorl::match whorl::sample
       whorl::sample_files whorl::synth whorl::test_support)

whorl_program(sample_benchmark
  SOURCES sample_benchmark.cc
  DEPS benchmark::benchmark whorl::evaluation whorl::sample whorl::sample_files whorl::synth)
set_target_properties(sample_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
