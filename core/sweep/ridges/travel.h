#ifndef WHORL_CORE_SWEEP_RIDGES_TRAVEL_H_
#define WHORL_CORE_SWEEP_RIDGES_TRAVEL_H_

#include <vector>

#include "core/sweep/ridges/stripe_waves.h"

namespace whorl::ridges {

// Where on the skin a stripe was taken, from where the first one was.
struct Travel {
  float x = 0;
  float y = 0;
  float line_spacing = 1;  // How far apart its lines lie there.
};

// A guess at each stripe's travel, which paces the matching. The finger may move either way, rest
// and change speed.
//
// Stripes need not overlap: a wave's phase advances by k . d from one stripe to the next, and the
// waves of a stripe point many ways, so only the true step d agrees with all of them. A Viterbi
// search over the speed carries it through the stripes where they do not.
std::vector<Travel> EstimateTravel(const StripeWaves& waves);

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_TRAVEL_H_
