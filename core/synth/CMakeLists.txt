whorl_library(synth
  SOURCES minutia_synth.cc ridge_flow.cc
  DEPS whorl::base whorl::minutiae)
