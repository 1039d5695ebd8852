# find_package(Whorl) gives whorl::client, which calls a server, and whorl::core, which matches in
# process. They are static, so their own dependencies are needed too.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(absl)
find_dependency(hwy)
find_dependency(Protobuf)
find_dependency(gRPC CONFIG)
find_dependency(PkgConfig)
pkg_check_modules(lept REQUIRED QUIET IMPORTED_TARGET lept)

include(${CMAKE_CURRENT_LIST_DIR}/WhorlTargets.cmake)
