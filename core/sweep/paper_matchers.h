#ifndef WHORL_CORE_SWEEP_PAPER_MATCHERS_H_
#define WHORL_CORE_SWEEP_PAPER_MATCHERS_H_

#include "core/sweep/sweep_matcher.h"

// The matchers of "Reconstruction-Free Matching for Fingerprint Sweep Sensors". They differ only in
// the distance between two stripes. They compare sweeps of one shape of sensor, and do not search
// over rotation.

namespace whorl {

// Normalised correlation of whole stripes, at the best sideways shift.
const SweepMatcher& Correlation2dMatcher();
// The same on each stripe's vertical average.
const SweepMatcher& Correlation1dMatcher();
// Euclidean distance between the Fourier magnitudes of those averages, scaled to unit length.
const SweepMatcher& DftMatcher();

}  // namespace whorl

#endif  // WHORL_CORE_SWEEP_PAPER_MATCHERS_H_
