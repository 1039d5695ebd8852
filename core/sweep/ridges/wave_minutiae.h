#ifndef WHORL_CORE_SWEEP_RIDGES_WAVE_MINUTIAE_H_
#define WHORL_CORE_SWEEP_RIDGES_WAVE_MINUTIAE_H_

#include <vector>

#include "core/minutiae/minutia.h"
#include "core/sweep/ridges/wave_rows.h"

namespace whorl::ridges {

// The clearest places around which the phase gains a whole turn, because a ridge begins there. They
// are rough, and serve to shortlist.
std::vector<Minutia> FindMinutiae(const WaveRows& rows);

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_WAVE_MINUTIAE_H_
