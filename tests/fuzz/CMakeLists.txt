# whorl_fuzzer(NAME RUNS N SOURCES ... DEPS ...) declares a fuzz program, and a test that runs each
# of its targets on N inputs.
function(whorl_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RUNS" "")
  whorl_program(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE whorl::fuzz)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  add_test(NAME ${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:${name}> -seed=1 -runs=${arg_RUNS})
endfunction()

whorl_library(fuzz SOURCES target.cc PRIVATE_DEPS whorl::base)
if(WHORL_SANITIZER STREQUAL address)
  target_link_options(whorl_fuzz INTERFACE -fsanitize=fuzzer LINKER:-u,LLVMFuzzerInitialize)
else()
  target_sources(whorl_fuzz PRIVATE blind_main.cc)
endif()

whorl_fuzzer(fuzz_parsers RUNS 2000
  SOURCES input_fuzzer.cc minutiae_fuzzer.cc sample_fuzzer.cc
  DEPS absl::strings whorl::client_input whorl::formats whorl::index whorl::sample
       whorl::sample_files whorl::synth)

whorl_fuzzer(fuzz_service RUNS 300
  SOURCES service_fuzzer.cc
  DEPS whorl::api whorl::daemon whorl::formats whorl::synth)
