#include "core/extract/plane.h"

#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/extract/plane.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "core/extract/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::extract::HWY_NAMESPACE {
namespace {

struct Gaussian {
  explicit Gaussian(float sigma)
      : radius(std::min(static_cast<int>(std::ceil(2.5F * sigma)), Plane::kMargin)) {
    float total = -1;
    for (int i = 0; i <= radius; ++i) {
      taps[i] = std::exp(static_cast<float>(-i * i) / (2 * sigma * sigma));
      total += 2 * taps[i];
    }
    for (float& tap : taps) tap /= total;
  }

  // Along a row if `step` is 1, and across rows if it is their stride.
  void Filter(const float* in, ptrdiff_t step, int count, float* out) const {
    for (int x = 0; x < count; x += kLanes) {
      Floats sum = All(taps[0]) * Get(in + x);
      for (int i = 1; i <= radius; ++i) {
        sum = hn::MulAdd(All(taps[i]), Get(in + x - i * step) + Get(in + x + i * step), sum);
      }
      Put(sum, out + x);
    }
  }

  int radius;
  std::array<float, Plane::kMargin + 1> taps = {};
};

}  // namespace

Plane Blur(const Plane& plane, float sigma) {
  const Gaussian gaussian(sigma);
  Plane out(plane.width(), plane.height());
  Plane line(plane.width(), 1);
  for (int y = 0; y < plane.height(); ++y) {
    gaussian.Filter(plane[y], plane.stride(), plane.width(), line[0]);
    gaussian.Filter(line[0], 1, plane.width(), out[y]);
    out.ClearTail(y);
  }
  return out;
}

Plane Halved(const Plane& plane) {
  Plane out(plane.width() / 2, plane.height() / 2);
  for (int y = 0; y < out.height(); ++y) {
    const float* upper = plane[2 * y];
    const float* lower = plane[2 * y + 1];
    float* HWY_RESTRICT row = out[y];
    for (int x = 0; x < out.width(); ++x) {
      row[x] = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]) / 4;
    }
  }
  return out;
}

Plane Doubled(const Plane& plane) {
  const int width = plane.width();
  Plane out(2 * width, 2 * plane.height());
  Plane between(width, 1);
  float* line = between[0];
  for (int y = 0; y < out.height(); ++y) {
    const float* near = plane[y / 2];
    const float* far = plane[std::clamp(y / 2 + (y % 2 == 0 ? -1 : 1), 0, plane.height() - 1)];
    for (int x = 0; x < width; x += kLanes) {
      Put(All(0.75F) * Get(near + x) + All(0.25F) * Get(far + x), line + x);
    }
    line[-1] = line[0];
    line[width] = line[width - 1];
    float* row = out[y];
    for (int x = 0; x < width; ++x) {
      row[2 * x] = 0.75F * line[x] + 0.25F * line[x - 1];
      row[2 * x + 1] = 0.75F * line[x] + 0.25F * line[x + 1];
    }
  }
  return out;
}

}  // namespace whorl::extract::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl::extract {

HWY_EXPORT(Blur);
HWY_EXPORT(Halved);
HWY_EXPORT(Doubled);

Plane Blur(const Plane& plane, float sigma) { return HWY_DYNAMIC_DISPATCH(Blur)(plane, sigma); }
Plane Halved(const Plane& plane) { return HWY_DYNAMIC_DISPATCH(Halved)(plane); }
Plane Doubled(const Plane& plane) { return HWY_DYNAMIC_DISPATCH(Doubled)(plane); }

}  // namespace whorl::extract
#endif
