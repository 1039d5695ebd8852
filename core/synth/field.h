#ifndef WHORL_CORE_SYNTH_FIELD_H_
#define WHORL_CORE_SYNTH_FIELD_H_

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/random.h"

namespace whorl {

// Values on a grid, which can be read between and beyond its points.
class Field {
 public:
  Field(int width, int height) : width_(width), height_(height), values_(width * height) {}

  int width() const { return width_; }
  int height() const { return height_; }
  float& at(int x, int y) { return values_[y * width_ + x]; }
  const float& at(int x, int y) const { return values_[y * width_ + x]; }

  // Bilinear; the edges go on for ever.
  float Sample(float x, float y) const {
    x = std::clamp(x, 0.0F, width_ - 1.0F);
    y = std::clamp(y, 0.0F, height_ - 1.0F);
    const int left = static_cast<int>(x);
    const int top = static_cast<int>(y);
    const int right = std::min(left + 1, width_ - 1);
    const auto row = [&](int line) {
      return at(left, line) + (x - left) * (at(right, line) - at(left, line));
    };
    return row(top) + (y - top) * (row(std::min(top + 1, height_ - 1)) - row(top));
  }

 private:
  int width_;
  int height_;
  std::vector<float> values_;
};

// Random values from -1 to 1 over `width` x `height` pixels, which change over `grain` pixels.
class Mottle {
 public:
  Mottle(int width, int height, float grain, Random& random)
      : scale_(1 / grain),
        field_(static_cast<int>(width / grain) + 2, static_cast<int>(height / grain) + 2) {
    for (int y = 0; y < field_.height(); ++y) {
      for (int x = 0; x < field_.width(); ++x) field_.at(x, y) = random.Uniform(-1, 1);
    }
  }

  float At(float x, float y) const { return field_.Sample(x * scale_, y * scale_); }

 private:
  float scale_;
  Field field_;
};

}  // namespace whorl

#endif  // WHORL_CORE_SYNTH_FIELD_H_
