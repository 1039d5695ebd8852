#include "core/extract/relief.h"

#include <cmath>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/extract/relief.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "core/extract/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::extract::HWY_NAMESPACE {
namespace {

// In nodes.
constexpr float kShadingSigma = 0.72F;
constexpr float kContrastSigma = 0.9F;
// Detail fainter than this share of the typical contrast is not amplified further.
constexpr float kContrastFloor = 0.2F;
constexpr float kGreatestHeight = 1.5F;

// Copies row `y`, or the nearest one, to `out`, with its end pixels repeated from -1 to `width`.
void LoadRow(const GreyImage& image, int y, int width, float* HWY_RESTRICT out) {
  const uint8_t* in =
      &image.pixels[static_cast<size_t>(std::clamp(y, 0, image.height - 1)) * image.width];
  out[-1] = in[0];
  std::copy_n(in, image.width, out);
  std::fill(out + image.width, out + width + 1, in[image.width - 1]);
}

// Adds the share of row `y` to the mean magnitude of each node's pixels.
void AddToNodes(const float* HWY_RESTRICT row, int y, Plane& nodes) {
  float* HWY_RESTRICT sums = nodes[y / Nodes::kStep];
  const int width = nodes.width();
  for (int x = 0; x < width; ++x) {
    float sum = 0;
    for (int i = 0; i < Nodes::kStep; ++i) sum += std::abs(row[Nodes::kStep * x + i]);
    sums[x] += sum / (Nodes::kStep * Nodes::kStep);
  }
}

// A plane of nodes as rows of pixels, by bilinear interpolation.
class Interpolator {
 public:
  explicit Interpolator(const Plane& nodes)
      : nodes_(nodes), rows_(Nodes::kStep * nodes.width(), 2) {}

  const float* Row(int y) {
    const int width = nodes_.width();
    const float place = std::clamp(Nodes::FromPixels(static_cast<float>(y)), 0.0F,
                                   static_cast<float>(nodes_.height() - 1));
    const int upper = static_cast<int>(place);
    float* HWY_RESTRICT coarse = rows_[0];
    for (int x = 0; x < width; x += kLanes) {
      const Floats top = Get(nodes_[upper] + x);
      Put(hn::MulAdd(All(place - static_cast<float>(upper)), Get(nodes_[upper + 1] + x) - top, top),
          coarse + x);
    }
    coarse[-1] = coarse[0];
    coarse[width] = coarse[width - 1];
    float* HWY_RESTRICT fine = rows_[1];
    for (int x = 0; x < width; ++x) {
      for (int i = 0; i < Nodes::kStep; ++i) {
        const float offset = Nodes::FromPixels(static_cast<float>(i));
        fine[Nodes::kStep * x + i] =
            coarse[x] + std::abs(offset) * (coarse[offset < 0 ? x - 1 : x + 1] - coarse[x]);
      }
    }
    return fine;
  }

 private:
  const Plane& nodes_;
  Plane rows_;
};

// For each node, the grey level without its ridges.
Plane FindShading(const GreyImage& image, int width, int height) {
  Plane means(width / Nodes::kStep, height / Nodes::kStep);
  Plane row(width, 1);
  for (int y = 0; y < height; ++y) {
    LoadRow(image, y, width, row[0]);
    AddToNodes(row[0], y, means);
  }
  // The division undoes what the blur takes from beyond the edges.
  const Plane ones = Map([](Floats /*mean*/) HWY_ATTR { return All(1); }, means);
  return Map([](Floats sum, Floats weight) HWY_ATTR { return sum / weight; },
             Blur(means, kShadingSigma), Blur(ones, kShadingSigma));
}

// Sets `detail` to how much darker than its shading each pixel is, once smoothed over 3 x 3.
// Returns its magnitude for each node.
Plane FindDetail(const GreyImage& image, const Plane& shading, Plane& detail) {
  Plane contrast(shading.width(), shading.height());
  Interpolator background(shading);
  Plane rows(detail.width() + 1, 3);
  const auto row = [&rows](int y) { return rows[(y + 3) % 3]; };
  const auto smooth = [](const float* at) HWY_ATTR {
    return hn::MulAdd(All(2), Get(at), Get(at - 1) + Get(at + 1));
  };
  for (const int y : {-1, 0}) LoadRow(image, y, detail.width(), row(y));
  for (int y = 0; y < image.height; ++y) {
    LoadRow(image, y + 1, detail.width(), row(y + 1));
    const float* shade = background.Row(y);
    for (int x = 0; x < image.width; x += kLanes) {
      const Floats sum =
          hn::MulAdd(All(2), smooth(row(y) + x), smooth(row(y - 1) + x) + smooth(row(y + 1) + x));
      Put(hn::NegMulAdd(sum, All(1 / 16.0F), Get(shade + x)), detail[y] + x);
    }
    std::fill_n(detail[y] + image.width, kMaxLanes, 0.0F);
    AddToNodes(detail[y], y, contrast);
  }
  return Blur(contrast, kContrastSigma);
}

// The mean, with each cell counted by the square of its contrast: the background has little say.
float Typical(const Plane& contrast) {
  Floats squares = All(1e-6F);
  Floats cubes = All(1e-9F);
  for (int y = 0; y < contrast.height(); ++y) {
    for (int x = 0; x < contrast.width(); x += kLanes) {
      const Floats value = Get(contrast[y] + x);
      squares += value * value;
      cubes += value * value * value;
    }
  }
  return Sum(cubes) / Sum(squares);
}

}  // namespace

Relief FindRelief(const GreyImage& image) {
  Plane height(CeilDiv(image.width, Cells::kStep) * Cells::kStep,
               CeilDiv(image.height, Cells::kStep) * Cells::kStep);
  const Plane shading = FindShading(image, height.width(), height.height());
  const Plane contrast = FindDetail(image, shading, height);
  const Plane cell_contrast = Halved(contrast);
  const float typical = Typical(cell_contrast);

  const Plane gains = Map(
      [&](Floats c) HWY_ATTR { return All(1) / (c + All(kContrastFloor * typical)); }, contrast);
  Interpolator gain(gains);
  for (int y = 0; y < image.height; ++y) {
    const float* row = gain.Row(y);
    for (int x = 0; x < image.width; x += kLanes) {
      const Floats value = Get(height[y] + x) * Get(row + x);
      Put(hn::Min(hn::Max(value, All(-kGreatestHeight)), All(kGreatestHeight)), height[y] + x);
    }
  }
  return {std::move(height), Halved(shading),
          Map([&](Floats c) HWY_ATTR { return c * All(1 / typical); }, cell_contrast), typical};
}

}  // namespace whorl::extract::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl::extract {

HWY_EXPORT(FindRelief);

Relief FindRelief(const GreyImage& image) { return HWY_DYNAMIC_DISPATCH(FindRelief)(image); }

}  // namespace whorl::extract
#endif
