#include "core/synth/ridge_flow.h"

#include <algorithm>
#include <cmath>

#include "core/minutiae/minutia.h"

namespace whorl {
namespace {

PatternClass DrawPattern(Random& random) {
  const float draw = random.Uniform();
  if (draw < 0.037F) return PatternClass::kArch;
  if (draw < 0.066F) return PatternClass::kTentedArch;
  if (draw < 0.404F) return PatternClass::kLeftLoop;
  if (draw < 0.721F) return PatternClass::kRightLoop;
  return PatternClass::kWhorl;
}

// 0 well below zero, 1 well above it.
float SoftStep(float value) { return 0.5F + 0.5F * value / std::sqrt(1 + value * value); }

}  // namespace

RidgeFlow::Wave RidgeFlow::Wave::Draw(Random& random, float amplitude) {
  const float wavelength = random.Uniform(250, 600);
  return {.frequency = std::polar(2 * kPi / wavelength, random.Uniform(-kPi, kPi)),
          .phase = random.Uniform(-kPi, kPi),
          .amplitude = amplitude * random.Uniform(0.4F, 1)};
}

float RidgeFlow::Wave::At(float x, float y) const {
  return amplitude * std::sin(frequency.real() * x + frequency.imag() * y + phase);
}

RidgeFlow::RidgeFlow(Random& random)
    : pattern_(DrawPattern(random)),
      dome_centre_{random.Normal(0, 12), random.Normal(-25, 18)},
      dome_slope_(pattern_ == PatternClass::kArch ? random.Uniform(0.7F, 1.3F)
                                                  : random.Uniform(0.5F, 0.9F)),
      dome_width_(random.Uniform(70, 130)),
      period_(std::clamp(random.Normal(9.2F, 0.7F), 7.5F, 11.0F)) {
  PlaceSingularities(random);
  for (Wave& wave : bends_) wave = Wave::Draw(random, Radians(7));
  for (Wave& wave : crowding_) wave = Wave::Draw(random, 0.06F);
}

void RidgeFlow::PlaceSingularities(Random& random) {
  const auto below = [&](Point from, float side, float near, float far) {
    const float depth = random.Uniform(85, 170);
    return from + depth * Point{side * random.Uniform(near, far), 1};
  };
  cores_[0] = dome_centre_;
  singular_pairs_ = 1;
  switch (pattern_) {
    case PatternClass::kArch:
      singular_pairs_ = 0;
      break;
    case PatternClass::kTentedArch:
      deltas_[0] = cores_[0] + Point{random.Uniform(-10, 10), random.Uniform(50, 110)};
      break;
    case PatternClass::kLeftLoop:
      deltas_[0] = below(cores_[0], 1, 0.25F, 0.65F);
      break;
    case PatternClass::kRightLoop:
      deltas_[0] = below(cores_[0], -1, 0.25F, 0.65F);
      break;
    case PatternClass::kWhorl:
      singular_pairs_ = 2;
      cores_[1] = cores_[0] + Point{random.Uniform(-35, 35), random.Uniform(15, 70)};
      deltas_[0] = below(cores_[1], -1, 0.8F, 1.3F);
      deltas_[1] = below(cores_[1], 1, 0.8F, 1.3F);
      break;
  }
}

float RidgeFlow::Orientation(float x, float y) const {
  const Point at(x, y);
  Point doubled = 1;
  for (size_t i = 0; i < singular_pairs_; ++i) {
    doubled *= (at - cores_[i]) * std::conj(at - deltas_[i]);
  }
  // Ridges fall away to both sides of the tip, and flatten towards the joint.
  const Point from_dome = at - dome_centre_;
  const float reach = singular_pairs_ == 0 ? 100 : 0;
  const float slope = dome_slope_ * (2 * SoftStep(from_dome.real() / dome_width_) - 1) *
                      SoftStep((reach - from_dome.imag()) / 70);
  float angle = std::arg(doubled) / 2 + std::atan(slope);
  for (const Wave& wave : bends_) angle += wave.At(x, y);
  return std::remainder(angle, kPi);
}

float RidgeFlow::Period(float x, float y) const {
  float stretch = 0.96F + 0.16F * SoftStep((y - 90) / 60);  // Ridges widen towards the joint.
  for (const Wave& wave : crowding_) stretch += wave.At(x, y);
  return period_ * stretch;
}

}  // namespace whorl
