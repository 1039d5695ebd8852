#include "tools/fit_matcher/calibration.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>
#include <numbers>
#include <vector>

namespace whorl::fit {
namespace {

constexpr int kCalibrationImpostorsForEachProbe = 1200;
// A quantile's slopes are fitted on so many pairs above it; with fewer, it keeps the previous ones.
constexpr double kPairsAboveForSlopes = 500;
constexpr size_t kLikestShown = 40;

struct Observation {
  float ratio, smaller, larger;
};

struct Plane {
  float Excess(const Observation& seen) const {
    return seen.ratio - height - per_smaller * seen.smaller - per_larger * seen.larger;
  }

  float height = 0;
  float per_smaller = 0;
  float per_larger = 0;
};

// Lifts `plane` until a share `rate` of the observations lies above it, and gives its pinball loss.
double Lift(Plane& plane, std::span<const Observation> observations, double rate) {
  std::vector<float> excess;
  excess.reserve(observations.size());
  for (const Observation& seen : observations) excess.push_back(plane.Excess(seen));
  const auto quantile = excess.begin() + std::lrint(rate * static_cast<double>(excess.size() - 1));
  std::ranges::nth_element(excess, quantile, std::greater());
  plane.height += *quantile;
  double loss = 0;
  for (const float value : excess)
    loss += (value - *quantile) * (value > *quantile ? 1 - rate : -rate);
  return loss;
}

void Tilt(Plane& plane, std::span<const Observation> observations, double rate) {
  double best = Lift(plane, observations, rate);
  for (const float step : {2.0F, 1.0F, 1.0F, 0.5F, 0.5F, 0.25F, 0.25F, 0.1F}) {
    for (float Plane::*slope : {&Plane::per_smaller, &Plane::per_larger}) {
      for (const float change : {step, -step}) {
        Plane trial = plane;
        trial.*slope += change;
        if (const double loss = Lift(trial, observations, rate); loss < best) {
          best = loss;
          plane = trial;
        }
      }
    }
  }
}

std::vector<Observation> ObserveStrangers(const Corpus& corpus, const Network& network,
                                          Random& random) {
  constexpr float kLowestRatio = -60;
  std::vector<Pair> pairs = corpus.ImpostorPairs(kCalibrationImpostorsForEachProbe, random);
  std::cerr << "calibration: " << pairs.size() << " impostor pairs\n";
  corpus.Weigh(network, pairs);
  // One finger under two labels would spoil the tail, and shows here.
  std::vector<Pair> likest(kLikestShown);
  std::ranges::partial_sort_copy(pairs, likest, std::greater(), &Pair::ratio, &Pair::ratio);
  for (const Pair& pair : likest) {
    std::cerr << "  " << corpus.NameOf(pair.probe) << " against " << corpus.NameOf(pair.reference)
              << ": " << pair.ratio << "\n";
  }
  std::vector<Observation> observations;
  for (const Pair& pair : pairs) {
    const float probe = SizeDoublings(corpus.MinutiaCount(pair.probe));
    const float reference = SizeDoublings(corpus.MinutiaCount(pair.reference));
    observations.push_back({std::max(pair.ratio, kLowestRatio), std::min(probe, reference),
                            std::max(probe, reference)});
    // Shuffled, so that any prefix is a fair sample.
    std::swap(observations.back(),
              observations[random.Below(static_cast<int>(observations.size()))]);
  }
  return observations;
}

}  // namespace

Calibration Calibrate(const Corpus& corpus, const Network& network, Random& random) {
  const std::vector<Observation> observations = ObserveStrangers(corpus, network, random);
  Calibration calibration{};
  Plane plane;
  for (int knot = 0; knot < Calibration::kKnots; ++knot) {
    const double rate = std::min(0.9, std::pow(10, -Calibration::kScores[knot] / 10));
    const auto needed = static_cast<size_t>(kPairsAboveForSlopes / rate);
    if (needed <= observations.size()) {
      Tilt(plane,
           std::span(observations)
               .first(std::min(observations.size(), std::max<size_t>(needed, 500'000))),
           rate);
    }
    Lift(plane, observations, rate);
    calibration.ratios[knot] = plane.height;
    calibration.per_smaller_doubling[knot] = plane.per_smaller;
    calibration.per_larger_doubling[knot] = plane.per_larger;
  }
  // The tail goes on as over the last three decades, but never falls faster than that of a true
  // likelihood ratio is sure to.
  constexpr int kLast = Calibration::kKnots - 1;
  calibration.score_per_ratio =
      std::min((Calibration::kScores[kLast] - Calibration::kScores[kLast - 3]) /
                   (calibration.ratios[kLast] - calibration.ratios[kLast - 3]),
               10 / std::numbers::ln10_v<float>);
  return calibration;
}

}  // namespace whorl::fit
