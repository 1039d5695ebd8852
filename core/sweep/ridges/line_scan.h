#ifndef WHORL_CORE_SWEEP_RIDGES_LINE_SCAN_H_
#define WHORL_CORE_SWEEP_RIDGES_LINE_SCAN_H_

#include <span>

#include "core/sweep/ridges/stripe_waves.h"
#include "core/sweep/ridges/travel.h"

// A sensor that scans its lines in turn sees a moving finger squeezed or stretched, by an amount
// that grows with the speed. No overlap of stripes reveals it, but level ridges then seem closer
// together or further apart than upright ones.

namespace whorl::ridges {

// The likeliest distance on the skin between two lines, where its logarithm was expected to be
// zero with a deviation of `doubt`.
float EstimateLineSpacing(const StripeWaves& waves, float doubt);

// Sets each stripe's line spacing from its speed, and makes `travel` true distances on the skin.
void CorrectLineScan(const StripeWaves& waves, std::span<Travel> travel);

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_LINE_SCAN_H_
