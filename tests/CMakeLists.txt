find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(tsan)
if(WHORL_SANITIZER STREQUAL thread)
  link_libraries(abseil_locks)
endif()

add_subdirectory(fuzz)
add_subdirectory(e2e)
add_subdirectory(package)
add_subdirectory(server)
add_subdirectory(sweep)
