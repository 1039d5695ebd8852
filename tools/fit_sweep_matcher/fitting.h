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

// Reads the scale off strangers' similarities for as far as they go, and carries it on along the
// exponential that fits their tail, or at `steepest_slope` if that is less.
ScoreScale FitScale(std::vector<float> strangers, float steepest_slope);

// FitScale on each third of the strangers among `comparisons`, by size.
SizedScale FitSizedScale(std::vector<Comparison> comparisons, const SweepModel& model);

}  // namespace whorl::fit

#endif  // WHORL_TOOLS_FIT_SWEEP_MATCHER_FITTING_H_
