whorl_library(extract
  SOURCES
    candidates.cc
    extractor.cc
    flow.cc
    outline.cc
    phase.cc
    plane.cc
    rating.cc
    relief.cc
    ridges.cc
    slap.cc
    spectra.cc
    spirals.cc
    windings.cc
  DEPS whorl::image whorl::minutiae
  PRIVATE_DEPS absl::strings hwy::hwy)
