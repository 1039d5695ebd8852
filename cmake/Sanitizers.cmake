# WHORL_SANITIZER=address builds with ASan, UBSan and the coverage that guides libFuzzer; =thread
# builds with TSan. Both take Clang. CMakePresets.json has the settings that go with them.

set(WHORL_SANITIZER "" CACHE STRING "address, thread or nothing")

if(WHORL_SANITIZER STREQUAL address)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  # Tracing comparisons finds a parser's magic numbers, but only slows arithmetic down.
  set(arithmetic "whorl_extract;whorl_index;whorl_match;whorl_search;whorl_sweep;whorl_synth")
  add_compile_options(
    "$<$<IN_LIST:$<TARGET_PROPERTY:NAME>,${arithmetic}>:-fno-sanitize-coverage=trace-cmp>")
elseif(WHORL_SANITIZER STREQUAL thread)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
elseif(WHORL_SANITIZER)
  message(FATAL_ERROR "WHORL_SANITIZER is '${WHORL_SANITIZER}', not address or thread")
endif()

if(WHORL_SANITIZER)
  # Newer Clangs name some templates otherwise than Debian's Abseil does.
  add_compile_options(-fclang-abi-compat=17)
  # A kernel is the same source on every target, and three of them halve the time to build.
  add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3)")
endif()
