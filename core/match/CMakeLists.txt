whorl_library(match
  SOURCES alignment.cc consensus.cc evidence.cc matcher.cc model.cc neighbourhoods.cc overlay.cc points.cc
  DEPS whorl::minutiae
  PRIVATE_DEPS hwy::hwy)
