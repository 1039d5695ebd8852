find_package(benchmark REQUIRED)

whorl_test(core_test
  SOURCES catalog_test.cc evaluation_test.cc index_test.cc matcher_test.cc print_test.cc
  DEPS whorl::evaluation whorl::search whorl::synth whorl::test_support)

whorl_program(search_benchmark SOURCES search_benchmark.cc
  DEPS benchmark::benchmark_main whorl::search whorl::synth)
set_target_properties(search_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
