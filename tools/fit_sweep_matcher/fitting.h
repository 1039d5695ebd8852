#ifndef WHORL_TOOLS_FIT_SWEEP_MATCHER_FITTING_H_
#define WHORL_TOOLS_FIT_SWEEP_MATCHER_FITTING_H_

#include <span>
#include <vector>

#include "core/sweep/score_model.h"

namespace whorl::fit {

// The overlays that the matcher found for two sweeps.
struct Comparison {
  bool is_mated = false;
  float size = 0;  // As SizedScale has it.
  std::vector<ridges::Evidence> overlays;

  const ridges::Evidence& Best(const SweepModel& model) const;
};

// Logistic regression on each comparison's best overlay. Mates whose true overlay was not found
// look like strangers, and are given less say round by round.
ridges::Evidence FitWeights(std::span<const Comparison> comparisons);

// What a matcher made of two different fingers.
struct Stranger {
  float size = 0;
  float similarity = 0;
};

// Reads a scale off each group of `strangers` by size, for as far as they go. Carries it on along
// the exponential that fits their tail, or at `steepest_slope` if that is less.
SizedScale FitSizedScale(std::vector<Stranger> strangers, float steepest_slope);

}  // namespace whorl::fit

#endif  // WHORL_TOOLS_FIT_SWEEP_MATCHER_FITTING_H_
