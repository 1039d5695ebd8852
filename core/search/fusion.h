#ifndef WHORL_CORE_SEARCH_FUSION_H_
#define WHORL_CORE_SEARCH_FUSION_H_

#include <bitset>
#include <cstddef>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/minutiae/finger.h"

namespace whorl {

// Joins the scores of several comparisons with one subject into one on the same scale.
//
// Evidence adds up only between comparisons that differ in both the probe's finger and the enrolled
// position. The others may all be of the same skin: the best of them counts, less what a stranger
// gains from as many tries.
class Fusion {
 public:
  struct Comparison {
    int skin;           // Which of the person's fingers the probe's print shows; see ProbePrint.
    Position enrolled;  // The position of the subject's print.
    float score;
    // The caller's names for the two prints.
    size_t probe_print = 0;
    size_t enrolled_print = 0;
  };

  struct Share {
    Comparison comparison;
    float share;
  };

  void Add(const Comparison& comparison);

  bool empty() const { return fingers_.empty(); }
  float Score() const;
  // The best comparison of each finger of the probe, and its part in the score. The parts sum to 1
  // unless the score is 0.
  std::vector<Share> Shares() const;

 private:
  struct Tries {
    Comparison best;
    size_t count;
  };

  const Tries& Strongest() const;
  // What the best comparison says alone, and what all fingers say together.
  float ScoreOfStrongest() const;
  float ScoreOfAll() const;
  // What `finger` adds to the latter: nothing if another has more claim to the enrolled position.
  float Contribution(const Tries& finger) const;
  bool MayAddUp() const { return fingers_.size() > 1 && enrolled_.count() > 1; }

  absl::InlinedVector<Tries, 2> fingers_;
  std::bitset<kLastPosition + 1> enrolled_;
};

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_FUSION_H_
