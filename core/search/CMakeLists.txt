whorl_library(search
  SOURCES catalog.cc fusion.cc leaders.cc merge_policy.cc saved_segments.cc search.cc segment.cc shortlist.cc
          verify.cc
  DEPS whorl::index
  PRIVATE_DEPS whorl::match absl::strings hwy::hwy)
