whorl_library(search
  SOURCES
    catalog.cc fusion.cc leaders.cc merge_policy.cc probe.cc saved_segments.cc search.cc segment.cc
    shortlist.cc verify.cc
  DEPS absl::inlined_vector whorl::index whorl::match
  PRIVATE_DEPS absl::flat_hash_map absl::strings hwy::hwy)
