#ifndef WHORL_CORE_SWEEP_SCORE_MODEL_H_
#define WHORL_CORE_SWEEP_SCORE_MODEL_H_

#include <array>
#include <numeric>

#include "core/sweep/ridges/evidence.h"

// The constants that tools/fit_sweep_matcher fits.

namespace whorl {

// Turns a matcher's similarity into a score, by how often strangers reach it.
struct ScoreScale {
  static constexpr float kScoreStep = 5;

  // At scores 0, 5, 10 and so on. Strictly ascending.
  std::array<float, 8> similarities;
  // The score's slope beyond the last.
  float tail_slope;

  float Score(float similarity) const;
};

// The same at any size, since large sweeps give strangers more to differ in. A size is the smaller
// of the two sweeps' ClearCells.
struct SizedScale {
  static constexpr size_t kSizes = 6;

  std::array<float, kSizes> sizes;  // Ascending.
  std::array<ScoreScale, kSizes> scales;

  float Score(float similarity, float size) const;
};

struct SweepModel {
  // Their dot product with an overlay's evidence is its log odds of being a mate's.
  ridges::Evidence weights;
  SizedScale ridge_matcher;
  SizedScale correlation2d;
  SizedScale correlation1d;
  SizedScale dft;

  static const SweepModel& Fitted();

  float Weigh(const ridges::Evidence& evidence) const {
    return std::inner_product(evidence.begin(), evidence.end(), weights.begin(), 0.0F);
  }
};

}  // namespace whorl

#endif  // WHORL_CORE_SWEEP_SCORE_MODEL_H_
