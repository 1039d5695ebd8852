# How every Whorl library, program and test is declared.

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Whorl needs GCC 16, not ${CMAKE_CXX_COMPILER_VERSION}: see docs/install.md")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE AND PROJECT_IS_TOP_LEVEL)
  # Relative paths let every checkout share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

function(whorl_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  # Without errno, sqrt and its kin compile to one instruction. Debian's Abseil includes
  # <ciso646>, which draws a #warning.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-cpp -fno-math-errno $<$<BOOL:${WHORL_WERROR}>:-Werror>)
endfunction()

# Lets `target` and its dependents include the current folder by its path from the project's root.
# Each target gets an include root that holds a link to its own folder only, so that including a
# header of a library that is not a declared dependency fails to compile.
function(whorl_expose_folder target)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}>)
endfunction()

# whorl_library(NAME SOURCES ... [DEPS ...] [PRIVATE_DEPS ...]) declares whorl::NAME.
function(whorl_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPS;PRIVATE_DEPS")
  add_library(whorl_${name} STATIC ${arg_SOURCES})
  add_library(whorl::${name} ALIAS whorl_${name})
  target_link_libraries(whorl_${name} PUBLIC ${arg_DEPS} PRIVATE ${arg_PRIVATE_DEPS})
  whorl_expose_folder(whorl_${name})
  whorl_compile_options(whorl_${name})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  if(folder MATCHES "^core/")
    set_property(GLOBAL APPEND PROPERTY WHORL_CORE_LIBRARIES whorl_${name})
  endif()
  if(hwy::hwy IN_LIST arg_PRIVATE_DEPS)
    # Highway 1.0 compiles its target with vector popcount only on request.
    target_compile_definitions(whorl_${name} PRIVATE HWY_WANT_AVX3_DL)
  endif()
endfunction()

# whorl_program(NAME SOURCES ... [DEPS ...]) declares bin/NAME.
function(whorl_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_DEPS})
  whorl_expose_folder(${name})
  whorl_compile_options(${name})
endfunction()

# whorl_test(NAME SOURCES ... [DEPS ...]) declares a GoogleTest program and its cases.
function(whorl_test name)
  whorl_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gmock_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
endfunction()
