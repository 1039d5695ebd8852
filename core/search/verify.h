#ifndef WHORL_CORE_SEARCH_VERIFY_H_
#define WHORL_CORE_SEARCH_VERIFY_H_

#include <cstddef>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/match/correspondence.h"
#include "core/minutiae/finger.h"

namespace whorl {

// The fused score of `probe` against one subject's `enrolled` fingers, the same that a search
// gives. INVALID_ARGUMENT if no two of their positions may be the same finger.
absl::StatusOr<float> Verify(std::span<const Finger> probe, std::span<const Finger> enrolled,
                             float max_rotation_degrees = 180, bool across_positions = false);

// The best comparison of one finger of a probe.
struct FingerExplanation {
  size_t probe_print, enrolled_print;  // Places in the arguments of Explain.
  float score;                         // Of these two prints alone.
  float share;                         // Of the fused score, from 0 to 1.
  Correspondence correspondence;
};

// What the score of Verify rests on, largest share first. Empty where Verify fails.
std::vector<FingerExplanation> Explain(std::span<const Finger> probe,
                                       std::span<const Finger> enrolled,
                                       float max_rotation_degrees = 180,
                                       bool across_positions = false);

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_VERIFY_H_
