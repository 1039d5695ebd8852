whorl_library(evaluation
  SOURCES error_rates.cc impression_files.cc report.cc
          sweep_study.cc two_stage.cc
  DEPS whorl::base whorl::synth
  PRIVATE_DEPS absl::str_format absl::strings whorl::match whorl::sample)
