add_subdirectory(cpp)
add_subdirectory(input)
add_subdirectory(cli)
