#ifndef WHORL_CORE_SWEEP_RIDGE_MATCHER_H_
#define WHORL_CORE_SWEEP_RIDGE_MATCHER_H_

#include "core/sweep/sweep_matcher.h"

namespace whorl {

// The default matcher. It describes each stripe by the waves that its ridges form, and aligns the
// waves of two sweeps: coarsely by their direction, then by their phase.
const SweepMatcher& RidgeMatcher();

}  // namespace whorl

#endif  // WHORL_CORE_SWEEP_RIDGE_MATCHER_H_
