#ifndef WHORL_CORE_EVALUATION_TWO_STAGE_H_
#define WHORL_CORE_EVALUATION_TWO_STAGE_H_

#include "core/sweep/sweep_matcher.h"

namespace whorl {

// The baseline of "Reconstruction-Free Matching for Fingerprint Sweep Sensors", section 4.2, named
// "two-stage": it reconstructs an image from each sweep, and compares their minutiae.
const SweepMatcher& TwoStageMatcher();

}  // namespace whorl

#endif  // WHORL_CORE_EVALUATION_TWO_STAGE_H_
