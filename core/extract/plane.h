#ifndef WHORL_CORE_EXTRACT_PLANE_H_
#define WHORL_CORE_EXTRACT_PLANE_H_

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>

namespace whorl::extract {

// The widest vector that the kernels use.
inline constexpr int kMaxLanes = 16;

constexpr int CeilDiv(int count, int unit) { return (count + unit - 1) / unit; }

// Floats on a grid, in a frame of zeros, so that a kernel may read past every edge.
class Plane {
 public:
  static constexpr int kMargin = 16;

  Plane() = default;
  // All zero.
  Plane(int width, int height)
      : width_(width),
        height_(height),
        // One row's right margin is the next one's left.
        stride_(CeilDiv(width, kMaxLanes) * kMaxLanes + kMargin),
        values_(new (kAlignment) float[stride_ * (height + 2 * kMargin) + kMargin]()) {}

  int width() const { return width_; }
  int height() const { return height_; }
  ptrdiff_t stride() const { return stride_; }

  // Aligned for any vector.
  const float* operator[](int y) const { return &values_[(y + kMargin) * stride_ + kMargin]; }
  float* operator[](int y) { return &values_[(y + kMargin) * stride_ + kMargin]; }

  // Restores the zeros after a kernel has stored whole vectors in row `y`.
  void ClearTail(int y) { std::fill_n((*this)[y] + width_, kMaxLanes, 0.0F); }

  // Bilinear. Beyond an edge it is the edge's value.
  float At(float x, float y) const {
    x = std::clamp(x, 0.0F, static_cast<float>(width_ - 1));
    y = std::clamp(y, 0.0F, static_cast<float>(height_ - 1));
    const int column = static_cast<int>(x);
    const int row = static_cast<int>(y);
    const float* near = (*this)[row] + column;
    const float right = x - static_cast<float>(column);
    const float top = near[0] + right * (near[1] - near[0]);
    const float bottom = near[stride_] + right * (near[stride_ + 1] - near[stride_]);
    return top + (y - static_cast<float>(row)) * (bottom - top);
  }

 private:
  static constexpr std::align_val_t kAlignment{kMaxLanes * sizeof(float)};
  struct Free {
    void operator()(float* values) const { operator delete[](values, kAlignment); }
  };

  int width_ = 0;
  int height_ = 0;
  ptrdiff_t stride_ = 0;
  std::unique_ptr<float[], Free> values_;
};

// A coarser grid over an image: each of its points is the centre of a square of pixels.
template <int kSide>
struct Grid {
  static constexpr int kStep = kSide;
  static constexpr float ToPixels(float index) { return kSide * index + (kSide - 1) / 2.0F; }
  static constexpr float FromPixels(float px) { return (px - (kSide - 1) / 2.0F) / kSide; }
  static float At(const Plane& plane, float x_px, float y_px) {
    return plane.At(FromPixels(x_px), FromPixels(y_px));
  }
};

// Ridge flow changes slowly, and the ridges' phase faster.
using Cells = Grid<8>;
using Nodes = Grid<4>;

// Gaussian, cut off at 2.5 sigma or at the margin.
Plane Blur(const Plane& plane, float sigma);

// Half as many points each way, each the mean of four: from Nodes to Cells.
Plane Halved(const Plane& plane);

// Twice as many points each way, by bilinear interpolation: from Cells to Nodes.
Plane Doubled(const Plane& plane);

}  // namespace whorl::extract

#endif  // WHORL_CORE_EXTRACT_PLANE_H_
