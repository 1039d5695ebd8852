whorl_library(minutiae
  SOURCES print.cc
  DEPS whorl::base
  PRIVATE_DEPS absl::strings)
