add_subdirectory(base)
add_subdirectory(minutiae)
add_subdirectory(formats)
