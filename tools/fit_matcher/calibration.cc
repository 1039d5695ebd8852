#include "tools/fit_matcher/calibration.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>
#include <numbers>
#include <vector>

namespace whorl::fit {
namespace {

constexpr int kCalibrationImpostorsForEachProbe = 1200;
// A quantile's slopes are fitted on so many pairs above it. With fewer it gets half the previous
// ones: the further out, the less a likelihood ratio leaves for the traits to explain.
constexpr double kPairsAboveForSlopes = 500;
constexpr size_t kLikestShown = 10;
// Stands for two prints that cannot be aligned.
constexpr float kLowestRatio = -60;

struct Observation {
  float ExcessOver(const Calibration::Knot& knot) const { return ratio - knot.RatioFor(traits); }

  float ratio = kLowestRatio;
  Traits traits = {};
};

// Lifts `knot` until a share `rate` of the observations lies above it.
void Lift(Calibration::Knot& knot, std::span<const Observation> observations, double rate) {
  std::vector<float> excess;
  excess.reserve(observations.size());
  for (const Observation& seen : observations) excess.push_back(seen.ExcessOver(knot));
  const auto quantile = excess.begin() + std::lrint(rate * static_cast<double>(excess.size() - 1));
  std::ranges::nth_element(excess, quantile, std::greater());
  knot.typical += *quantile;
}

// Newton's method on the pinball loss, with its corner rounded.
void Tilt(Calibration::Knot& knot, std::span<const Observation> observations, double rate) {
  constexpr double kRounding = 0.5;
  constexpr float kLongestStep = 2;
  using Vector = Eigen::Matrix<double, kTraitCount + 1, 1>;
  using Matrix = Eigen::Matrix<double, kTraitCount + 1, kTraitCount + 1>;
  Lift(knot, observations, rate);
  for (int round = 0; round < 16; ++round) {
    Vector descent = Vector::Zero();
    Matrix curvature = Matrix::Zero();
    for (const Observation& seen : observations) {
      Vector inputs = Vector::Ones();
      std::ranges::copy(seen.traits, inputs.begin());
      const double above = 1 / (1 + std::exp(-seen.ExcessOver(knot) / kRounding));
      descent += (above - rate) * inputs;
      curvature += above * (1 - above) / kRounding * inputs * inputs.transpose();
    }
    Eigen::VectorXf step = curvature.ldlt().solve(descent).cast<float>();
    step /= std::max(1.0F, step.norm() / kLongestStep);
    for (int trait = 0; trait < kTraitCount; ++trait) knot.per_trait[trait] += step[trait];
    knot.typical += step[kTraitCount];
  }
}

// One finger under two labels would spoil the tail, and shows here.
void ShowLikest(const Corpus& corpus, std::span<const Pair> pairs) {
  std::vector<Pair> likest(kLikestShown);
  std::ranges::partial_sort_copy(pairs, likest, std::greater(), &Pair::ratio, &Pair::ratio);
  for (const Pair& pair : likest) {
    std::cerr << "  " << corpus.NameOf(pair.probe) << " against " << corpus.NameOf(pair.reference)
              << ": " << pair.ratio << "\n";
  }
}

// In random order, so that any prefix is a fair sample.
std::vector<Observation> ObserveStrangers(const Corpus& corpus, const Network& network,
                                          Random& random) {
  std::vector<Pair> pairs = corpus.ImpostorPairs(kCalibrationImpostorsForEachProbe, random);
  std::cerr << "calibration: " << pairs.size() << " impostor pairs\n";
  std::vector<Observation> observations(pairs.size());
  corpus.Examine(pairs, [&](size_t k, const Evidence& evidence) {
    pairs[k].ratio = LogLikelihoodRatio(network, evidence);
    observations[k] = {pairs[k].ratio, TraitsOf(evidence)};
  });
  ShowLikest(corpus, pairs);
  for (int k = 1; k < std::ssize(observations); ++k) {
    std::swap(observations[k], observations[random.Below(k + 1)]);
  }
  return observations;
}

}  // namespace

Calibration Calibrate(const Corpus& corpus, const Network& network, Random& random) {
  const std::vector<Observation> observations = ObserveStrangers(corpus, network, random);
  Calibration calibration{};
  Calibration::Knot knot{};
  for (int k = 0; k < Calibration::kKnots; ++k) {
    const double rate = std::min(0.9, std::pow(10, -Calibration::kScores[k] / 10));
    const auto needed = static_cast<size_t>(kPairsAboveForSlopes / rate);
    if (needed <= observations.size()) {
      const size_t sample = std::min(observations.size(), std::max<size_t>(needed, 1'000'000));
      Tilt(knot, std::span(observations).first(sample), rate);
    } else {
      for (float& slope : knot.per_trait) slope /= 2;
    }
    Lift(knot, observations, rate);
    calibration.knots[k] = knot;
  }
  // The tail goes on as over the last three decades, but never falls faster than that of a true
  // likelihood ratio is sure to.
  constexpr int kLast = Calibration::kKnots - 1;
  calibration.score_per_ratio =
      std::min((Calibration::kScores[kLast] - Calibration::kScores[kLast - 3]) /
                   (calibration.knots[kLast].typical - calibration.knots[kLast - 3].typical),
               10 / std::numbers::ln10_v<float>);
  return calibration;
}

}  // namespace whorl::fit
