# Other builds leave it out, but the linter needs its compile command.
add_library(abseil_locks STATIC EXCLUDE_FROM_ALL abseil_locks.cc)
target_link_libraries(abseil_locks PRIVATE absl::synchronization)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS abseil_locks.cc)
file(READ abseil_locks.cc source)
string(REGEX MATCHALL "_ZN[A-Za-z0-9_]+" symbols "${source}")
list(TRANSFORM symbols PREPEND LINKER:--wrap=)
target_link_options(abseil_locks INTERFACE ${symbols})
