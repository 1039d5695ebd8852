#ifndef WHORL_CORE_EXTRACT_RATING_H_
#define WHORL_CORE_EXTRACT_RATING_H_

#include <array>
#include <span>
#include <vector>

#include "core/extract/candidates.h"
#include "core/minutiae/minutia.h"

// The extractor's last stage: keep the candidates that another impression is likely to show too.
// All of the extractor's fitted constants are here; tools/fit_extractor fits them.

namespace whorl::extract {

// A network with one hidden layer of rectified units.
struct Rater {
  static constexpr int kWidth = 16;
  using Hidden = std::array<float, kWidth>;

  Hidden Activate(const Clues& clues) const;
  // The chance that another impression of that skin has the minutia.
  float Chance(const Hidden& hidden) const;

  // weights[clue][unit], with the biases as one more clue.
  std::array<Hidden, kClueCount + 1> weights;
  Hidden output;
  float bias;
};

// The one that Whorl ships.
const Rater& FittedRater();

// The likely candidates, best first, with their chance in percent as their quality.
std::vector<RatedMinutia> SelectMinutiae(const Rater& rater, std::span<const Candidate> candidates);

// From 0 to 100: how well the print will match others of its finger.
int PrintQuality(std::span<const RatedMinutia> minutiae);

}  // namespace whorl::extract

#endif  // WHORL_CORE_EXTRACT_RATING_H_
