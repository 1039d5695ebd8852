#ifndef WHORL_CORE_SYNTH_RIDGE_FLOW_H_
#define WHORL_CORE_SYNTH_RIDGE_FLOW_H_

#include <array>
#include <complex>
#include <cstdint>
#include <span>

#include "core/base/random.h"

namespace whorl {

enum class PatternClass : uint8_t { kArch, kTentedArch, kLeftLoop, kRightLoop, kWhorl };

// Which way the ridges of one synthetic finger run, and how far apart. The tip is up, and the
// origin is the middle of the pad; the model is plausible to some 300 pixels from there.
//
// It is Sherlock and Monro's zero-pole model, in which each core and delta turns the ridges by half
// the angle at which it is seen, bent by the dome of the fingertip and a few slow waves.
class RidgeFlow {
 public:
  // x + iy, in core's convention.
  using Point = std::complex<float>;

  // Draws a finger, with the classes as common as they are in people.
  explicit RidgeFlow(Random& random);

  PatternClass pattern() const { return pattern_; }
  std::span<const Point> cores() const { return {cores_.data(), singular_pairs_}; }
  std::span<const Point> deltas() const { return {deltas_.data(), singular_pairs_}; }

  // The angle along the ridges, in [-pi/2, pi/2].
  float Orientation(float x, float y) const;
  // Pixels from one ridge to the next.
  float Period(float x, float y) const;

 private:
  struct Wave {
    Point frequency;
    float phase = 0;
    float amplitude = 0;

    static Wave Draw(Random& random, float amplitude);
    float At(float x, float y) const;
  };

  void PlaceSingularities(Random& random);

  PatternClass pattern_;
  size_t singular_pairs_ = 0;
  std::array<Point, 2> cores_;
  std::array<Point, 2> deltas_;
  Point dome_centre_;
  float dome_slope_;
  float dome_width_;
  float period_;
  std::array<Wave, 3> bends_;
  std::array<Wave, 2> crowding_;
};

}  // namespace whorl

#endif  // WHORL_CORE_SYNTH_RIDGE_FLOW_H_
