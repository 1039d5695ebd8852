# Somebody else's project, which gets Whorl in either of the two ways.
cmake_minimum_required(VERSION 4.4)
project(Consumer LANGUAGES C CXX)

if(WHORL_URL)
  include(FetchContent)
  FetchContent_Declare(Whorl GIT_REPOSITORY ${WHORL_URL} GIT_TAG ${WHORL_TAG})
  FetchContent_MakeAvailable(Whorl)
else()
  find_package(Whorl 0.1 REQUIRED)
endif()

add_executable(use_client use_client.cc)
target_link_libraries(use_client PRIVATE whorl::client)

add_executable(use_core use_core.cc)
target_link_libraries(use_core PRIVATE whorl::core)
