#ifndef WHORL_CORE_SEARCH_FUSION_H_
#define WHORL_CORE_SEARCH_FUSION_H_

#include <array>
#include <cstddef>

#include "core/minutiae/finger.h"

namespace whorl {

// Joins the scores of several comparisons with one subject into one on the same scale.
//
// Only fingers that both sides name by the same position are known to be different fingers, so only
// their evidence adds up. Several impressions of a finger, and fingers of unknown position, may all
// be the same skin: the best of them counts, less what a stranger gains from as many tries.
class Fusion {
 public:
  // The positions must be such that MayBeSameFinger.
  void Add(Position probe, Position reference, float score);

  bool empty() const;
  float Score() const;

 private:
  struct Tries {
    float best = 0;
    size_t count = 0;
  };

  std::array<Tries, kLastPosition + 1> by_position_;
};

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_FUSION_H_
