#ifndef WHORL_CORE_MINUTIAE_MINUTIA_H_
#define WHORL_CORE_MINUTIAE_MINUTIA_H_

#include <cmath>
#include <cstdint>
#include <numbers>

// The one convention inside core. Lengths are pixels at 500 dpi; x points right and y down. An
// angle is in radians, and (cos, sin) of it is the direction in that same frame, so angles grow
// clockwise on the screen. Only readers and writers convert.

namespace whorl {

inline constexpr int kCoreDpi = 500;
inline constexpr float kPi = std::numbers::pi_v<float>;

constexpr float Radians(float degrees) { return degrees * kPi / 180; }
constexpr float Degrees(float radians) { return radians * 180 / kPi; }
// The same angle in [-pi, pi].
inline float WrapAngle(float radians) { return std::remainder(radians, 2 * kPi); }

// With the codes of ISO/IEC 19794-2.
enum class MinutiaType : uint8_t { kUnknown = 0, kEnding = 1, kBifurcation = 2 };

struct Minutia {
  float x = 0;
  float y = 0;
  float direction = 0;
  MinutiaType type = MinutiaType::kUnknown;
};

struct RatedMinutia : Minutia {
  int quality = 0;  // 1 to 100, or 0 if it is not known.
};

}  // namespace whorl

#endif  // WHORL_CORE_MINUTIAE_MINUTIA_H_
