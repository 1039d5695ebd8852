find_package(benchmark REQUIRED)

whorl_test(sweep_test
  SOURCES evaluation_test.cc matcher_test.cc
  DEPS absl::strings hwy::hwy whorl::evaluation whorl::sample whorl::search whorl::synth)

whorl_program(sweep_benchmark SOURCES sweep_benchmark.cc DEPS benchmark::benchmark whorl::synth)
set_target_properties(sweep_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
