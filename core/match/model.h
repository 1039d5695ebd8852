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

// Maps a log likelihood ratio to -10 log10 of the share of strangers that reach it.
struct Calibration {
  static constexpr int kKnots = 8;
  static constexpr std::array<float, kKnots> kScores = {0, 3, 10, 20, 30, 40, 50, 60};

  // The ratio that strangers reach as rarely as each of kScores says, for prints of typical size,
  std::array<float, kKnots> ratios;
  // and what it gains for each doubling of the smaller and of the larger print.
  std::array<float, kKnots> per_smaller_doubling, per_larger_doubling;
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

// The doublings of a print's minutia count against a typical one.
float SizeDoublings(int minutiae);

float CalibratedScore(const Calibration& calibration, float log_likelihood_ratio,
                      int probe_minutiae, int reference_minutiae);

}  // namespace whorl

#endif  // WHORL_CORE_MATCH_MODEL_H_
