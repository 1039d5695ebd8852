#include "core/extract/slap.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <numeric>

#include "core/extract/outline.h"
#include "core/minutiae/minutia.h"

namespace whorl {
namespace extract {
namespace {

using Point = std::complex<float>;

// Lengths are in cells. A finger is 25 to 45 wide; writing and rules are not as deep as this.
constexpr int kRim = 5;
constexpr float kLeastSkin = 0.45F;
constexpr int kLeastSpacing = 20;
constexpr int kGreatestHalfWidth = 30;
constexpr int kLeastGap = 2;
constexpr int kGreatestTipLength = 70;
constexpr int kMargin = 3;
// Between two fingers the skin falls to this share of the smaller.
constexpr float kGreatestSaddle = 0.6F;
constexpr float kLeastShareOfLargest = 0.1F;
constexpr float kGreatestTilt = Radians(45);

// A cell deep inside a finger, at its place in the upright slap.
struct Mass {
  Point place;
  float weight;
};

// Fingers are longer than wide, so the depth changes mostly across them. Multiplying by the result
// makes them point up.
Point FindUpright(const Plane& depth) {
  Point doubled = 0;
  for (int y = 1; y + 1 < depth.height(); ++y) {
    for (int x = 1; x + 1 < depth.width(); ++x) {
      if (depth[y][x] <= kRim) continue;
      const Point slope(depth[y][x + 1] - depth[y][x - 1], depth[y + 1][x] - depth[y - 1][x]);
      doubled += slope * slope;
    }
  }
  return std::polar(1.0F, std::clamp(-std::arg(doubled) / 2, -kGreatestTilt, kGreatestTilt));
}

// From the top down.
std::vector<Mass> FindMasses(const Plane& depth, Point upright) {
  std::vector<Mass> masses;
  for (int y = 0; y < depth.height(); ++y) {
    for (int x = 0; x < depth.width(); ++x) {
      if (depth[y][x] > kRim) masses.push_back({Point(x, y) * upright, depth[y][x] - kRim});
    }
  }
  std::ranges::sort(masses, {}, [](const Mass& mass) { return mass.place.imag(); });
  return masses;
}

// The masses as seen along the fingers.
class Profile {
 public:
  Profile(const std::vector<Mass>& masses, int reach) : reach_(reach), columns_(2 * reach + 2) {
    for (const Mass& mass : masses) {
      const float across = mass.place.real() + static_cast<float>(reach);
      const auto left = static_cast<size_t>(across);
      columns_[left] += mass.weight * (1 - (across - std::floor(across)));
      columns_[left + 1] += mass.weight * (across - std::floor(across));
    }
  }

  // Where the fingers' axes lie, from left to right.
  std::vector<int> Peaks(size_t limit) const {
    std::vector<int> order(columns_.size());
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, std::greater(), [this](int i) { return columns_[i]; });
    std::vector<int> peaks;
    for (const int i : order) {
      if (peaks.size() == limit || columns_[i] <= kLeastShareOfLargest * columns_[order.front()])
        break;
      const auto stands_apart = [&](int peak) {
        return std::abs(peak - i) >= kLeastSpacing &&
               *std::min_element(&columns_[std::min(i, peak)], &columns_[std::max(i, peak)]) <
                   kGreatestSaddle * columns_[i];
      };
      if (std::ranges::all_of(peaks, stands_apart)) peaks.push_back(i);
    }
    std::ranges::sort(peaks);
    for (int& peak : peaks) peak -= reach_;
    return peaks;
  }

 private:
  int reach_;
  std::vector<float> columns_;
};

// In cells of the upright slap.
struct Box {
  int left, right, top, bottom;
};

// The first large stretch of skin from the top between `left` and `right`. The later ones are
// lower joints, and small ones are writing.
Box FindTip(const std::vector<Mass>& masses, int left, int right) {
  struct Stretch {
    Box box;
    float weight;
  };
  std::vector<Stretch> stretches;
  for (const Mass& mass : masses) {
    const auto x = static_cast<int>(std::lrint(mass.place.real()));
    const auto y = static_cast<int>(std::lrint(mass.place.imag()));
    if (x < left || x > right) continue;
    if (stretches.empty() || y - stretches.back().box.bottom > kLeastGap)
      stretches.push_back({{x, x, y, y}, 0});
    Stretch& last = stretches.back();
    last.box = {std::min(last.box.left, x), std::max(last.box.right, x), last.box.top, y};
    last.weight += mass.weight;
  }
  const float least =
      kLeastShareOfLargest * std::ranges::max(stretches, {}, &Stretch::weight).weight;
  Box tip = std::ranges::find_if(stretches, [&](const Stretch& stretch) {
              return stretch.weight >= 2 * least;
            })->box;
  tip.bottom = std::min(tip.bottom, tip.top + kGreatestTipLength);
  constexpr int kGrowth = kRim + kMargin;
  return {std::max(left, tip.left - kGrowth), std::min(right, tip.right + kGrowth),
          tip.top - kGrowth, tip.bottom + kGrowth};
}

// Beyond the edges of `slap` it continues with its shading, which has no ridges.
GreyImage Cut(const Plane& slap, const Plane& shading, Point upright, const Box& box) {
  GreyImage tip{Cells::kStep * (box.right - box.left + 1),
                Cells::kStep * (box.bottom - box.top + 1), kCoreDpi};
  tip.pixels.resize(static_cast<size_t>(tip.width) * tip.height);
  for (int y = 0; y < tip.height; ++y) {
    for (int x = 0; x < tip.width; ++x) {
      const Point from =
          Point(Cells::kStep * box.left + x, Cells::kStep * box.top + y) * std::conj(upright);
      const bool inside = from.real() >= 0 && from.real() < static_cast<float>(slap.width()) &&
                          from.imag() >= 0 && from.imag() < static_cast<float>(slap.height());
      tip.at(x, y) =
          static_cast<uint8_t>(std::lrint(inside ? slap.At(from.real(), from.imag())
                                                 : Cells::At(shading, from.real(), from.imag())));
    }
  }
  return tip;
}

std::vector<GreyImage> Split(const GreyImage& slap, int max_fingers) {
  const Relief relief = FindRelief(slap);
  const Plane depth =
      FindDepth(relief, FindFlow(relief), {.least_skin = kLeastSkin, .least_island = 0});
  const Point upright = FindUpright(depth);
  const std::vector<Mass> masses = FindMasses(depth, upright);

  Plane pixels(slap.width, slap.height);
  for (int y = 0; y < slap.height; ++y) {
    std::copy_n(&slap.pixels[static_cast<size_t>(y) * slap.width], slap.width, pixels[y]);
  }
  const std::vector<int> axes = Profile(masses, depth.width() + depth.height()).Peaks(max_fingers);
  std::vector<GreyImage> tips;
  for (size_t i = 0; i < axes.size(); ++i) {
    int left = axes[i] - kGreatestHalfWidth;
    int right = axes[i] + kGreatestHalfWidth;
    if (i > 0) left = std::max(left, std::midpoint(axes[i - 1], axes[i]));
    if (i + 1 < axes.size()) right = std::min(right, std::midpoint(axes[i], axes[i + 1]));
    tips.push_back(Cut(pixels, relief.grey, upright, FindTip(masses, left, right)));
  }
  return tips;
}

}  // namespace
}  // namespace extract

std::vector<GreyImage> SplitSlap(const GreyImage& slap, int max_fingers) {
  return extract::Split(slap, max_fingers);
}

}  // namespace whorl
