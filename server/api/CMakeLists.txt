find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
# Debian's CMake package of prometheus-cpp also wants libcurl's headers, for a part that is not used.
find_package(PkgConfig REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-pull prometheus-cpp-core)

whorl_library(api
  SOURCES admin_handlers.cc audit_log.cc callers.cc explanation.cc fields.cc
          match_handlers.cc messages.cc methods.cc metrics.cc record_handlers.cc roles.cc
          scheduler.cc service.cc write_handlers.cc
  DEPS whorl::gallery
  PRIVATE_DEPS nlohmann_json::nlohmann_json PkgConfig::prometheus spdlog::spdlog)
target_compile_definitions(whorl_api PUBLIC WHORL_VERSION="${PROJECT_VERSION}")
