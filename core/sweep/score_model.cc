#include "core/sweep/score_model.h"

#include <algorithm>
#include <cmath>

namespace whorl {

float ScoreScale::Score(float similarity) const {
  const auto* above = std::ranges::upper_bound(similarities, similarity);
  if (above == similarities.begin()) return 0;
  const float beyond = similarity - above[-1];
  return kScoreStep * static_cast<float>(above - similarities.begin() - 1) +
         beyond * (above == similarities.end() ? tail_slope : kScoreStep / (*above - above[-1]));
}

float SizedScale::Score(float similarity, float size) const {
  const size_t i = std::upper_bound(sizes.begin() + 1, sizes.end() - 1, size) - sizes.begin() - 1;
  return std::lerp(scales[i].Score(similarity), scales[i + 1].Score(similarity),
                   ridges::Ramp(size, sizes[i], sizes[i + 1]));
}

const SweepModel& SweepModel::Fitted() {
  static constexpr SweepModel kModel = {
#include "core/sweep/fitted_model.inc"
  };
  return kModel;
}

}  // namespace whorl
