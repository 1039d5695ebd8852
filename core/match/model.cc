#include "core/match/model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/match/model.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "core/match/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::HWY_NAMESPACE {
namespace {

// A lane is a minutia, so every weight is broadcast and nothing is summed across lanes.
using Activations = std::array<Floats, Network::kWidth>;

template <int kInputs, typename Input>
HWY_INLINE Activations Apply(const Network::Layer<kInputs>& layer, const Input& input) {
  Activations sums;
  for (int unit = 0; unit < Network::kWidth; ++unit) sums[unit] = All(layer[kInputs][unit]);
  for (int k = 0; k < kInputs; ++k) {
    const Floats value = input(k);
    for (int unit = 0; unit < Network::kWidth; ++unit) {
      sums[unit] = hn::MulAdd(value, All(layer[k][unit]), sums[unit]);
    }
  }
  for (Floats& sum : sums) sum = Positive(sum);
  return sums;
}

}  // namespace

float LogLikelihoodRatio(const Network& network, const Evidence& evidence) {
  Floats total = All(0);
  for (const Testimony* testimony : {&evidence.probe, &evidence.reference}) {
    for (int i = 0; i < testimony->count; i += kLanes) {
      const Activations first = Apply<kFeatureCount>(
          network.first, [&](int k) HWY_ATTR { return Get(testimony->features[k], i); });
      const Activations second =
          Apply<Network::kWidth>(network.second, [&](int k) HWY_ATTR { return first[k]; });
      Floats weight = All(0);
      for (int k = 0; k < Network::kWidth; ++k) {
        weight = hn::MulAdd(second[k], All(network.output[k]), weight);
      }
      total += hn::IfThenElseZero(Below(testimony->count, i), weight);
    }
  }
  return Sum(total) + network.bias;
}

}  // namespace whorl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl {

HWY_EXPORT(LogLikelihoodRatio);

float LogLikelihoodRatio(const Network& network, const Evidence& evidence) {
  return HWY_DYNAMIC_DISPATCH(LogLikelihoodRatio)(network, evidence);
}

const Model& FittedModel() {
  static constexpr Model kModel = {
#include "core/match/fitted_model.inc"
  };
  return kModel;
}

Traits TraitsOf(const Evidence& evidence) {
  const auto doublings = [](int minutiae) { return std::log2(static_cast<float>(minutiae) / 40); };
  // Held to the range of real prints, beyond which the fit says nothing.
  const auto mean = [&](Feature feature, float typical, float reach) {
    float sum = 0;
    for (const Testimony* testimony : {&evidence.probe, &evidence.reference}) {
      const float* values = testimony->features[feature].data();
      sum += std::reduce(values, values + testimony->count) / static_cast<float>(testimony->count);
    }
    return std::clamp(sum / 2 - typical, -reach, reach);
  };
  const auto [smaller, larger] = std::minmax(evidence.probe.count, evidence.reference.count);
  return {doublings(smaller), doublings(larger), mean(kOwnDensity, 0, 0.7F),
          mean(kOwnFlowAgreement, -0.6F, 0.25F)};
}

float Calibration::Knot::RatioFor(const Traits& traits) const {
  return std::inner_product(traits.begin(), traits.end(), per_trait.begin(), typical);
}

float CalibratedScore(const Calibration& calibration, float log_likelihood_ratio,
                      const Traits& traits) {
  float low = calibration.knots[0].RatioFor(traits);
  if (log_likelihood_ratio <= low) return 0;
  for (int knot = 1; knot < Calibration::kKnots; ++knot) {
    // Keeps the knots in order for prints far from those of the fit.
    const float high = std::max(calibration.knots[knot].RatioFor(traits), low + 0.5F);
    if (log_likelihood_ratio < high) {
      return std::lerp(Calibration::kScores[knot - 1], Calibration::kScores[knot],
                       (log_likelihood_ratio - low) / (high - low));
    }
    low = high;
  }
  return Calibration::kScores.back() + calibration.score_per_ratio * (log_likelihood_ratio - low);
}

}  // namespace whorl
#endif
