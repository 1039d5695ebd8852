#ifndef WHORL_CORE_SWEEP_VITERBI_H_
#define WHORL_CORE_SWEEP_VITERBI_H_

#include <span>
#include <vector>

namespace whorl {

struct StripePair {
  int probe = 0;
  int reference = 0;

  friend bool operator==(const StripePair&, const StripePair&) = default;
};

struct StripePath {
  float mean_distance = 0;
  std::vector<StripePair> pairs;
};

// The search of "Reconstruction-Free Matching for Fingerprint Sweep Sensors", section 2.1.
// `distances` has a row of `references` values for each probe stripe, and is not empty.
//
// A step advances either sweep, or both at sqrt(2) times the cost and length. The path starts at
// both first stripes and ends at the last stripe of either, where its mean is lowest. The start is
// fixed because the recursion minimises a sum: were it free, short paths would always win.
StripePath AlignStripes(std::span<const float> distances, int references);

}  // namespace whorl

#endif  // WHORL_CORE_SWEEP_VITERBI_H_
