#ifndef WHORL_CORE_SWEEP_RIDGES_POSE_H_
#define WHORL_CORE_SWEEP_RIDGES_POSE_H_

#include <cmath>

#include "core/sweep/ridges/wave.h"

namespace whorl::ridges {

struct Offset {
  float x = 0;
  float y = 0;

  friend Offset operator+(Offset a, Offset b) { return {a.x + b.x, a.y + b.y}; }
  friend Offset operator-(Offset a, Offset b) { return {a.x - b.x, a.y - b.y}; }
  friend Offset operator*(float scale, Offset a) { return {scale * a.x, scale * a.y}; }
  friend float Dot(Offset a, Offset b) { return a.x * b.x + a.y * b.y; }
};

// An affine map from a reference's rows to a probe's.
struct Pose {
  Offset origin;           // Where the reference's first cell lands.
  Offset across = {1, 0};  // Where a pixel to the right leads.
  Offset along = {0, 1};   // Where a pixel down leads.

  // Turns by `angle`, and takes `from` to `to`.
  static Pose Rigid(float angle, Offset from, Offset to) {
    Pose pose = {{}, {std::cos(angle), std::sin(angle)}, {-std::sin(angle), std::cos(angle)}};
    pose.origin = to - pose(from);
    return pose;
  }

  Offset operator()(Offset point) const { return origin + point.x * across + point.y * along; }
  Offset OfCell(int column, int row) const {
    return (*this)(
        Offset{static_cast<float>(column * kCellSize), static_cast<float>(row * kCellSize)});
  }
  // A reference's wave as the probe would see it.
  Wave operator()(const Wave& wave) const {
    const float scale = 1 / (across.x * along.y - across.y * along.x);
    return {scale * (along.y * wave.kx - across.y * wave.ky),
            scale * (across.x * wave.ky - along.x * wave.kx), wave.phase, wave.weight};
  }
  float angle() const { return std::atan2(across.y - along.x, across.x + along.y); }
};

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_POSE_H_
