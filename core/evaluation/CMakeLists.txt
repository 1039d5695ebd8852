whorl_library(evaluation
  SOURCES error_rates.cc impression_files.cc report.cc
  DEPS whorl::base
  PRIVATE_DEPS absl::str_format absl::strings)
