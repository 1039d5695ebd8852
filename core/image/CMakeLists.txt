find_package(PkgConfig REQUIRED)
pkg_check_modules(lept REQUIRED IMPORTED_TARGET GLOBAL lept)

whorl_library(image
  SOURCES grey_image.cc sweep_file.cc
  DEPS whorl::sweep
  PRIVATE_DEPS absl::strings PkgConfig::lept)
