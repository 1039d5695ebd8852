whorl_library(synth
  SOURCES ridge_flow.cc
  DEPS whorl::base whorl::minutiae)
