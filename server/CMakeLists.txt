add_subdirectory(gallery)
add_subdirectory(api)
add_subdirectory(cluster)
add_subdirectory(daemon)
