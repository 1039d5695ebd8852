#ifndef WHORL_CORE_MATCH_MODEL_H_
#define WHORL_CORE_MATCH_MODEL_H_

#include <array>

#include "core/match/evidence.h"

// The matcher's last stage: weigh the evidence, and turn its weight into a score. All of the
// matcher's fitted constants are here; tools/fit_matcher fits them.

namespace whorl {

// A small network, applied to each minutia alone. The sum of its outputs is the log likelihood
// ratio of one finger against two.
struct Network {
  static constexpr int kWidth = 16;

  // weights[input][output], with the biases as one more input.
  template <int kInputs>
  using Layer = std::array<std::array<float, kWidth>, kInputs + 1>;

  Layer<kFeatureCount> first;
  Layer<kWidth> second;
  std::array<float, kWidth> output;
  float bias;
};

// How well strangers do also depends on what two prints are like, each by itself: their sizes, and
// how crowded and how tidy their minutiae are. That is most of what differs between sensors.
enum Trait { kSmallerSize, kLargerSize, kDensity, kFlowAgreement, kTraitCount };
// Each is about 0 for typical prints.
using Traits = std::array<float, kTraitCount>;

// Maps a log likelihood ratio to -10 log10 of the share of strangers that reach it.
struct Calibration {
  static constexpr int kKnots = 8;
  static constexpr std::array<float, kKnots> kScores = {0, 3, 10, 20, 30, 40, 50, 60};

  // The ratio that strangers reach as rarely as one of kScores says.
  struct Knot {
    float RatioFor(const Traits& traits) const;

    float typical;
    Traits per_trait;
  };

  std::array<Knot, kKnots> knots;
  // Past the last knot.
  float score_per_ratio;
};

struct Model {
  Network network;
  Calibration calibration;
};

// The model that Whorl ships.
const Model& FittedModel();

float LogLikelihoodRatio(const Network& network, const Evidence& evidence);

Traits TraitsOf(const Evidence& evidence);

float CalibratedScore(const Calibration& calibration, float log_likelihood_ratio,
                      const Traits& traits);

}  // namespace whorl

#endif  // WHORL_CORE_MATCH_MODEL_H_
