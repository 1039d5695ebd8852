whorl_library(sweep
  SOURCES evidence.cc paper_matchers.cc pose_search.cc ridge_aligner.cc ridge_matcher.cc
          shift_scores.cc stored_rows.cc stripe_correlator.cc stripe_waves.cc sweep.cc
          sweep_catalog.cc sweep_matcher.cc travel.cc viterbi.cc warp.cc wave_bank.cc wave_rows.cc
  DEPS whorl::base whorl::minutiae whorl::search
  PRIVATE_DEPS absl::str_format absl::strings hwy::hwy)
# The kernels shuffle bytes, which Highway's one-lane fallback cannot. It shuns its 16-lane one on
# GCC before 12.3; the tests run that one too.
target_compile_definitions(whorl_sweep PRIVATE HWY_BROKEN_EMU128=0)
