#ifndef WHORL_CORE_EXTRACT_PHASE_H_
#define WHORL_CORE_EXTRACT_PHASE_H_

#include "core/extract/flow.h"
#include "core/extract/plane.h"
#include "core/extract/relief.h"

// The extractor's fourth stage, its enhancement. Ridges are a wave, so each node gets a complex
// number whose angle is the wave's phase there: 0 on a ridge and pi in a valley. A Gabor filter
// measures it; then neighbours along the ridges correct each other, which closes gaps.

namespace whorl::extract {

struct ComplexPlane {
  Plane re, im;
};

// For each node.
struct Phase {
  // The wave vector, in radians a pixel. Its sign is arbitrary: where it flips between two nodes,
  // one's phase is the other's conjugate.
  Plane wave_x, wave_y;
  ComplexPlane measured, smoothed;
};

Phase FindPhase(const Relief& relief, const Flow& flow, const Plane& depth);

}  // namespace whorl::extract

#endif  // WHORL_CORE_EXTRACT_PHASE_H_
