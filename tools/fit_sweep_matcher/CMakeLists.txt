whorl_program(fit_sweep_matcher
  SOURCES fitting.cc main.cc swipes.cc
  DEPS absl::str_format absl::strings whorl::evaluation whorl::sweep whorl::synth)
