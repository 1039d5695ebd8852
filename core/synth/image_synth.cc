#include "core/synth/image_synth.h"

#include <algorithm>
#include <cmath>
#include <complex>

#include "core/base/random.h"
#include "core/minutiae/minutia.h"
#include "core/synth/ridge_flow.h"
#include "core/synth/ridge_growth.h"

namespace whorl {
namespace {

using Point = std::complex<float>;

constexpr int kSkinWidth = 384;
constexpr int kSkinHeight = 496;
constexpr int kWidth = SyntheticFinger::kImageWidth;
constexpr int kHeight = SyntheticFinger::kImageHeight;

float SmoothStep(float value, float low, float high) {
  const float t = std::clamp((value - low) / (high - low), 0.0F, 1.0F);
  return t * t * (3 - 2 * t);
}

// Presses a round hollow into the skin.
void Dent(Field& skin, Point centre, float radius, float depth) {
  const int reach = static_cast<int>(2 * radius) + 1;
  const int centre_x = static_cast<int>(centre.real());
  const int centre_y = static_cast<int>(centre.imag());
  for (int y = std::max(0, centre_y - reach); y <= std::min(skin.height() - 1, centre_y + reach);
       ++y) {
    for (int x = std::max(0, centre_x - reach); x <= std::min(skin.width() - 1, centre_x + reach);
         ++x) {
      const float fall = depth * std::exp(-std::norm(Point(x, y) - centre) / (radius * radius));
      skin.at(x, y) -= fall * (skin.at(x, y) + 1);
    }
  }
}

Point Anywhere(Random& random) {
  return {random.Uniform(0, kSkinWidth), random.Uniform(0, kSkinHeight)};
}

Field GrowSkin(uint64_t identity) {
  Random random(identity);
  const RidgeFlow flow(random);
  Field skin = GrowRidges(flow, kSkinWidth, kSkinHeight, random);
  for (int pores = 2000 + random.Below(8000); pores > 0; --pores) {
    const Point at = Anywhere(random);
    if (skin.Sample(at.real(), at.imag()) > 0.9F) Dent(skin, at, random.Uniform(0.9F, 1.6F), 0.7F);
  }
  for (int creases = random.Below(6); creases > 0; --creases) {
    Point at = Anywhere(random);
    float heading = random.Normal(0, 0.5F);
    const float radius = random.Uniform(1.2F, 2.4F);
    const int length = 40 + random.Below(140);
    for (int step = 0; step < length; ++step) {
      Dent(skin, at, radius, 0.45F * std::sin(kPi * step / length));
      heading += random.Normal(0, 0.025F);
      at += std::polar(1.0F, heading);
    }
  }
  return skin;
}

// Maps the image to the skin. The middle of the pad sticks to the glass, while the skin around it
// is dragged and twisted.
class Placement {
 public:
  Placement(const ImpressionOptions& options, Random& random)
      : shift_{options.max_shift_px * random.Uniform(-1, 1),
               options.max_shift_px * random.Uniform(-1, 1)},
        turn_(std::polar(1.0F, Radians(options.max_rotation_degrees) * random.Uniform(-1, 1))),
        drag_{random.Normal(0, 8 * options.distortion), random.Normal(0, 10 * options.distortion)},
        twist_(random.Normal(0, 0.06F * options.distortion)),
        stuck_radius_(random.Uniform(40, 90)) {}

  // From the middle of the skin.
  Point operator()(int x, int y) const {
    const Point at = (Point(x - kWidth / 2.0F, y - kHeight / 2.0F) - shift_) * turn_;
    const float slip = SmoothStep(std::sqrt(std::norm(at)), stuck_radius_, stuck_radius_ + 150);
    return at + slip * (drag_ + Point(0, twist_) * at);
  }

 private:
  Point shift_;
  Point turn_;
  Point drag_;
  float twist_;
  float stuck_radius_;
};

}  // namespace

SyntheticFinger::SyntheticFinger(uint64_t finger, uint64_t seed)
    : identity_(Random(seed, finger).Bits()), skin_(GrowSkin(identity_)) {
  Random random(identity_, /*stream=*/1);
  half_width_ = random.Uniform(120, 155);
  half_height_ = half_width_ * random.Uniform(1.28F, 1.42F);
}

GreyImage SyntheticFinger::Impression(int impression, const ImpressionOptions& options) const {
  Random random(Mix(identity_), impression);
  const Placement placement(options, random);
  // A firm or damp finger touches more of the glass, with thicker ridges.
  const float pressure = options.pressure_variation * random.Uniform(-1, 1);
  const float size = 1 + 0.12F * pressure;
  // The finger also rolls, so that another part of it touches.
  const Point contact = {0.6F * options.max_shift_px * random.Uniform(-1, 1),
                         options.max_shift_px * random.Uniform(-1, 1)};
  const Mottle patches(kWidth, kHeight, 55, random);
  const Mottle flakes(kWidth, kHeight, 5.5F, random);
  const Mottle grain(kWidth, kHeight, 2.2F, random);
  const float ink = random.Uniform(175, 225);

  GreyImage image = {.width = kWidth, .height = kHeight, .dpi = kCoreDpi};
  image.pixels.resize(size_t{kWidth} * kHeight);
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const Point at = placement(x, y);
      const float across = (at - contact).real() / (size * half_width_);
      const float along = (at - contact).imag() / (size * half_height_);
      // Round at the tip, and squarer towards the joint.
      const float radius = across * across + along * along * (along > 0 ? along * along : 1);
      const float patch = patches.At(x, y);
      const float lift = SmoothStep(radius + 0.1F * patch, 0.6F, 1.15F);
      const float height =
          skin_.Sample(at.real() + kSkinWidth / 2.0F, at.imag() + kSkinHeight / 2.0F) +
          0.55F * pressure - 2.2F * lift * lift +
          options.noise * (0.55F * patch + 0.75F * flakes.At(x, y) + 0.8F * grain.At(x, y));
      const float touch = SmoothStep(height, -0.75F, 0.85F) * (1 - lift * lift * lift);
      const float grey = 245 - ink * touch + 12 * options.noise * random.Uniform(-1, 1);
      image.at(x, y) = static_cast<uint8_t>(std::clamp(grey, 0.0F, 255.0F));
    }
  }
  return image;
}

}  // namespace whorl
