#include "tools/fit_extractor/training.h"

#include <cmath>

#include "core/base/random.h"

namespace whorl::fit {
namespace {

using extract::Clues;
using extract::kClueCount;
using extract::Rater;

constexpr int kSteps = 2'000'000;
constexpr float kFirstRate = 0.01F;
constexpr float kWeightDecay = 1e-4F;

// Training sees clues with a mean of 0 and a deviation of 1.
class Standardiser {
 public:
  explicit Standardiser(std::span<const std::vector<Example>> sets) {
    for (int clue = 0; clue < kClueCount; ++clue) {
      double count = 0, sum = 0, squares = 0;
      for (const std::vector<Example>& set : sets) {
        for (const Example& example : set) {
          ++count;
          sum += example.clues[clue];
          squares += example.clues[clue] * example.clues[clue];
        }
      }
      mean_[clue] = static_cast<float>(sum / count);
      gain_[clue] =
          static_cast<float>(1 / std::sqrt(squares / count - std::pow(sum / count, 2) + 1e-6));
    }
  }

  Clues Apply(Clues clues) const {
    for (int clue = 0; clue < kClueCount; ++clue)
      clues[clue] = (clues[clue] - mean_[clue]) * gain_[clue];
    return clues;
  }

  // Makes `rater` take the clues as they are.
  void FoldInto(Rater& rater) const {
    for (int clue = 0; clue < kClueCount; ++clue) {
      for (int unit = 0; unit < Rater::kWidth; ++unit) {
        rater.weights[clue][unit] *= gain_[clue];
        rater.weights[kClueCount][unit] -= mean_[clue] * rater.weights[clue][unit];
      }
    }
  }

 private:
  Clues mean_, gain_;
};

// One step of stochastic gradient descent.
void Descend(const Clues& clues, float target, float rate, Rater& rater) {
  const Rater::Hidden hidden = rater.Activate(clues);
  const float step = rate * (target - rater.Chance(hidden));
  const float kept = 1 - rate * kWeightDecay;
  Rater::Hidden back;
  for (int unit = 0; unit < Rater::kWidth; ++unit) {
    back[unit] = hidden[unit] > 0 ? step * rater.output[unit] : 0;
    rater.output[unit] = kept * rater.output[unit] + step * hidden[unit];
    rater.weights[kClueCount][unit] += back[unit];
  }
  rater.bias += step;
  for (int clue = 0; clue < kClueCount; ++clue) {
    for (int unit = 0; unit < Rater::kWidth; ++unit) {
      rater.weights[clue][unit] = kept * rater.weights[clue][unit] + back[unit] * clues[clue];
    }
  }
}

}  // namespace

Rater TrainRater(std::span<const std::vector<Example>> sets) {
  Random random(1);
  Rater rater{};
  for (Rater::Hidden& weights : rater.weights) {
    for (float& weight : weights) weight = random.Normal(0, 0.1F);
  }
  for (float& weight : rater.output) weight = random.Normal(0, 0.2F);

  const Standardiser standardiser(sets);
  for (int step = 0; step < kSteps; ++step) {
    const std::vector<Example>& set = sets[step % sets.size()];
    const Example& example = set[random.Below(static_cast<int>(set.size()))];
    const float rate = kFirstRate * (1 - static_cast<float>(step) / kSteps);
    const float sureness = example.chances / (example.chances + 1);
    Descend(standardiser.Apply(example.clues), example.repeats / example.chances, rate * sureness,
            rater);
  }
  standardiser.FoldInto(rater);
  return rater;
}

}  // namespace whorl::fit
