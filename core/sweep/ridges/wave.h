#ifndef WHORL_CORE_SWEEP_RIDGES_WAVE_H_
#define WHORL_CORE_SWEEP_RIDGES_WAVE_H_

#include <algorithm>
#include <array>
#include <cmath>

#include "core/minutiae/minutia.h"

namespace whorl::ridges {

// Pixels between the places where waves are measured, along a stripe and along the finger.
inline constexpr int kCellSize = 8;

// The ridges around one point, as brightness cos(phase + kx x + ky y). Negating all three gives the
// same ridges.
struct Wave {
  float kx = 0;  // Radians a pixel.
  float ky = 0;
  float phase = 0;
  float weight = 0;  // From 0, where there are no ridges, to 1.

  // The same ridges, written so that their wave vector points the way of `other`'s.
  Wave Facing(const Wave& other) const {
    const float sign = std::copysign(1.0F, kx * other.kx + ky * other.ky);
    return {sign * kx, sign * ky, sign * phase, weight};
  }
  float PhaseAt(float x, float y) const { return phase + kx * x + ky * y; }
};

// Matching takes some hundred thousand of the following, and needs two digits of each.

inline int Round(float value) { return static_cast<int>(value + std::copysign(0.5F, value)); }

// The same phase in [-pi, pi].
inline float WrapPhase(float radians) {
  return radians - 2 * kPi * static_cast<float>(Round(radians * (0.5F / kPi)));
}

inline float FastSin(float radians) {
  const float x = WrapPhase(radians) * (1 / kPi);
  const float parabola = 4 * x * (1 - std::abs(x));
  return parabola * (0.775F + 0.225F * std::abs(parabola));
}

inline float FastCos(float radians) { return FastSin(radians + kPi / 2); }

inline float FastAtan2(float y, float x) {
  const float tangent = (std::abs(y) - std::abs(x)) / (std::abs(y) + std::abs(x) + 1e-20F);
  const float in_quadrant = kPi / 4 + tangent * (0.9724F - 0.187F * tangent * tangent);
  return std::copysign(kPi / 2 + std::copysign(kPi / 2 - in_quadrant, -x), y);
}

// 0 up to `low`, 1 from `high`, and straight between.
inline float Ramp(float value, float low, float high) {
  return std::clamp((value - low) / (high - low), 0.0F, 1.0F);
}

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_WAVE_H_
