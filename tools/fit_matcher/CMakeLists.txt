whorl_program(fit_matcher
  SOURCES calibration.cc corpus.cc made_sets.cc main.cc training.cc
  DEPS absl::str_format absl::strings Eigen3::Eigen whorl::evaluation whorl::match whorl::synth)
