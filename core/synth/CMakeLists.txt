whorl_library(synth
  SOURCES image_synth.cc minutia_synth.cc ridge_flow.cc ridge_growth.cc sweep_synth.cc
  DEPS whorl::base whorl::image whorl::minutiae whorl::sweep
  PRIVATE_DEPS absl::strings)
