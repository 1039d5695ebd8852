#include "core/extract/rating.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/minutiae/print.h"

namespace whorl::extract {
namespace {

constexpr float kLeastChance = 0.3F;

}  // namespace

Rater::Hidden Rater::Activate(const Clues& clues) const {
  Hidden hidden = weights[kClueCount];
  for (int clue = 0; clue < kClueCount; ++clue) {
    for (int unit = 0; unit < kWidth; ++unit) hidden[unit] += clues[clue] * weights[clue][unit];
  }
  for (float& unit : hidden) unit = std::max(unit, 0.0F);
  return hidden;
}

float Rater::Chance(const Hidden& hidden) const {
  return 1 /
         (1 + std::exp(-std::inner_product(hidden.begin(), hidden.end(), output.begin(), bias)));
}

const Rater& FittedRater() {
  static constexpr Rater kRater = {
#include "core/extract/fitted_rater.inc"
  };
  return kRater;
}

std::vector<RatedMinutia> SelectMinutiae(const Rater& rater,
                                         std::span<const Candidate> candidates) {
  std::vector<RatedMinutia> minutiae;
  for (const Candidate& candidate : candidates) {
    const float chance = rater.Chance(rater.Activate(candidate.clues));
    if (chance >= kLeastChance) {
      minutiae.push_back({candidate.minutia, static_cast<int>(std::lrint(100 * chance))});
    }
  }
  std::ranges::stable_sort(minutiae, std::greater(), &RatedMinutia::quality);
  minutiae.resize(std::min<size_t>(minutiae.size(), kMaxMinutiae));
  return minutiae;
}

int PrintQuality(std::span<const RatedMinutia> minutiae) {
  float sure = 0;
  for (const RatedMinutia& minutia : minutiae)
    sure += std::pow(static_cast<float>(minutia.quality) / 100, 4.0F);
  return static_cast<int>(std::lrint(100 * (1 - std::exp(-sure / 15))));
}

}  // namespace whorl::extract
