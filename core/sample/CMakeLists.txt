whorl_library(sample
  SOURCES images.cc sample.cc sweep_sample.cc
  DEPS whorl::extract whorl::formats
  PRIVATE_DEPS absl::strings)
