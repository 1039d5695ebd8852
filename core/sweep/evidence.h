#ifndef WHORL_CORE_SWEEP_EVIDENCE_H_
#define WHORL_CORE_SWEEP_EVIDENCE_H_

#include <span>

#include "core/sweep/warp.h"

namespace whorl {

// How strongly two sweeps, laid on each other by `warp`, speak for one finger.
float WeighEvidence(const Warp& warp, std::span<const CellPair> pairs);

}  // namespace whorl

#endif  // WHORL_CORE_SWEEP_EVIDENCE_H_
