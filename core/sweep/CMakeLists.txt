whorl_library(sweep
  SOURCES paper_matchers.cc stripe_correlator.cc sweep.cc sweep_catalog.cc sweep_matcher.cc
          viterbi.cc
  DEPS whorl::base whorl::minutiae whorl::search
  PRIVATE_DEPS absl::strings hwy::hwy)
# The kernels shuffle bytes, which Highway's one-lane fallback cannot. It shuns its 16-lane one on
# GCC before 12.3; the tests run that one too.
target_compile_definitions(whorl_sweep PRIVATE HWY_BROKEN_EMU128=0)
