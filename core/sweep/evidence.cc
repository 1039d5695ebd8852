#include "core/sweep/evidence.h"

#include <algorithm>

namespace whorl {

float WeighEvidence(const Warp& /*warp*/, std::span<const CellPair> pairs) {
  constexpr float kEvBias = 0.6F;
  float sum = 0;
  for (const CellPair& pair : pairs) {
    sum += std::min(pair.reference.weight, pair.probe.weight) *
           (FastCos(pair.reference.phase - pair.probe.phase) - kEvBias);
  }
  return sum;
}

}  // namespace whorl
