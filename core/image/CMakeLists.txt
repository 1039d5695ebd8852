find_package(PkgConfig REQUIRED)
pkg_check_modules(lept REQUIRED IMPORTED_TARGET GLOBAL lept)

whorl_library(image
  SOURCES
    grey_image.cc minutiae_picture.cc pgm.cc pix.cc reconstruction.cc sweep_file.cc wsq.cc
    wsq_entropy.cc wsq_subbands.cc
  DEPS whorl::minutiae whorl::sweep
  PRIVATE_DEPS absl::strings PkgConfig::lept whorl::formats)
