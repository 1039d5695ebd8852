whorl_library(sweep
  SOURCES
    first_pass.cc paper_matchers.cc ridge_matcher.cc score_model.cc stripe_correlator.cc sweep.cc
    sweep_catalog.cc sweep_matcher.cc viterbi.cc
    ridges/evidence.cc ridges/line_scan.cc
    ridges/overlay_search.cc ridges/pose_search.cc ridges/ridge_aligner.cc
    ridges/shift_scores.cc ridges/stored_rows.cc ridges/stripe_waves.cc ridges/travel.cc
    ridges/warp.cc ridges/wave_bank.cc ridges/wave_minutiae.cc ridges/paced_sweep.cc
  DEPS whorl::base whorl::minutiae whorl::search
  PRIVATE_DEPS whorl::match absl::str_format absl::strings hwy::hwy)
