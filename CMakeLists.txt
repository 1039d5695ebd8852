cmake_minimum_required(VERSION 4.4)
project(Whorl VERSION 0.1.0 DESCRIPTION "Fingerprint identification server" LANGUAGES C CXX)

# A project that takes Whorl in by FetchContent gets the libraries alone.
option(WHORL_BUILD_PROGRAMS "Build whorld and whorl" ${PROJECT_IS_TOP_LEVEL})
option(WHORL_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(WHORL_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Sanitizers.cmake)
include(cmake/Targets.cmake)

find_package(absl REQUIRED)
find_package(hwy REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(core)
add_subdirectory(proto)
add_subdirectory(clients/cpp)

# All of core/ under one name.
get_property(whorl_core_libraries GLOBAL PROPERTY WHORL_CORE_LIBRARIES)
add_library(whorl_core INTERFACE)
add_library(whorl::core ALIAS whorl_core)
target_link_libraries(whorl_core INTERFACE ${whorl_core_libraries})

if(WHORL_BUILD_PROGRAMS)
  add_subdirectory(storage)
  add_subdirectory(server)
  add_subdirectory(clients/input)
  add_subdirectory(clients/cli)
  add_subdirectory(clients/console)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()

if(WHORL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tools)
endif()
