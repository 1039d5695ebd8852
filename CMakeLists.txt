cmake_minimum_required(VERSION 3.25)
project(Whorl VERSION 0.1.0 DESCRIPTION "Fingerprint identification server" LANGUAGES C CXX)

option(WHORL_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(WHORL_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Sanitizers.cmake)
include(cmake/Targets.cmake)

find_package(absl REQUIRED)
find_package(hwy REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(core)
add_subdirectory(proto)
add_subdirectory(clients)

if(WHORL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
