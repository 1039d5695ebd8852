whorl_library(evaluation
  SOURCES
    error_rates.cc impression_files.cc print_set.cc print_study.cc print_trials.cc report.cc
    sweep_study.cc two_stage.cc
  DEPS whorl::base whorl::sample whorl::search whorl::synth
  PRIVATE_DEPS absl::str_format absl::strings whorl::match)
