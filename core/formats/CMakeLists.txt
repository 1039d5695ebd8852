whorl_library(formats
  SOURCES iso_minutiae.cc minutia_list.cc sample_file.cc
  DEPS whorl::minutiae
  PRIVATE_DEPS absl::strings)
