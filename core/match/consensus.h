#ifndef WHORL_CORE_MATCH_CONSENSUS_H_
#define WHORL_CORE_MATCH_CONSENSUS_H_

#include <array>

#include "core/match/neighbourhoods.h"
#include "core/match/points.h"

// The matcher's second stage: which of the similar pairs can be true together?

namespace whorl {

struct Consensus {
  using PairValues = std::array<float, SimilarPairs::kMost>;

  // From 0 to 1: how well two pairs agree in distance and angles.
  alignas(64) std::array<PairValues, SimilarPairs::kMost> agreement;
  // A pair's similarity, reinforced by the pairs that agree with it, and so on in turn.
  alignas(64) PairValues support;
  // Grows with the size and the quality of the largest group of pairs that agree.
  float strength;
};

void FindConsensus(const Points& probe, const Points& reference, const SimilarPairs& pairs,
                   Consensus& out);

}  // namespace whorl

#endif  // WHORL_CORE_MATCH_CONSENSUS_H_
