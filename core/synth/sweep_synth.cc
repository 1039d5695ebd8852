#include "core/synth/sweep_synth.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/random.h"
#include "core/base/status_macros.h"
#include "core/minutiae/minutia.h"
#include "core/synth/field.h"
#include "core/synth/image_synth.h"

namespace whorl {
namespace {

using Point = std::complex<float>;

constexpr float kLeadIn = 16;  // Pixels swept before and after the print.
constexpr float kPixelsPerCm = kCoreDpi / 2.54F;

absl::Status Check(const SwipeOptions& options) {
  struct Range {
    const char* name;
    float value;
    float low;
    float high;
  };
  for (const Range& range : {Range{"stripes a second", options.stripes_per_second, 1, 100'000},
                             {"line timing", options.line_timing, -1, 1},
                             {"contrast", options.contrast, 0, 4},
                             {"dirt", options.dirt, 0, 1},
                             {"noise", options.noise_grey_levels, 0, 255},
                             {"corrupted share", options.corrupted_share, 0, 1},
                             {"speed", options.speed_cm_per_s, 0.1F, 100},
                             {"speed variation", options.speed_variation, 0, 0.9F},
                             {"shear", options.shear, -1, 1},
                             {"rotation", options.rotation_degrees, -180, 180},
                             {"offset", options.max_offset_px, 0, 500}}) {
    if (range.value >= range.low && range.value <= range.high) continue;
    return absl::InvalidArgumentError(absl::StrCat("the ", range.name, " must be from ", range.low,
                                                   " to ", range.high, ", not ", range.value));
  }
  return options.sensor.Check();
}

// The middles of the image's blocks that have ridges, and the grey of the others.
struct Outline {
  std::vector<Point> blocks;
  float background = 255;
};

Outline FindPrint(const GreyImage& image) {
  constexpr int kBlock = 16;
  struct Block {
    Point middle;
    float grey;
    float detail;
  };
  std::vector<Block> blocks;
  for (int top = 0; top + kBlock <= image.height; top += kBlock) {
    for (int left = 0; left + kBlock <= image.width; left += kBlock) {
      constexpr int kLag = 3;  // About a third of a ridge period.
      constexpr int kSpan = kBlock - kLag;
      int grey = 0;
      int detail = 0;
      for (int y = top; y < top + kSpan; ++y) {
        for (int x = left; x < left + kSpan; ++x) {
          grey += image.at(x, y);
          detail += std::abs(image.at(x, y) - image.at(x + kLag, y)) +
                    std::abs(image.at(x, y) - image.at(x, y + kLag));
        }
      }
      blocks.push_back({Point(left + kBlock / 2.0F, top + kBlock / 2.0F),
                        static_cast<float>(grey) / (kSpan * kSpan), static_cast<float>(detail)});
    }
  }
  Outline outline;
  if (blocks.empty()) return outline;
  std::ranges::sort(blocks, {}, &Block::detail);
  const float threshold = 0.35F * blocks[blocks.size() * 19 / 20].detail;
  const auto print = std::ranges::upper_bound(blocks, threshold, {}, &Block::detail);
  outline.background = blocks[(print - blocks.begin()) / 2].grey;
  for (auto block = print; block != blocks.end(); ++block) outline.blocks.push_back(block->middle);
  return outline;
}

// With a margin of `background`, which Field::Sample carries on outwards.
Field Framed(const GreyImage& image, float background) {
  Field field(image.width + 2, image.height + 2);
  for (int y = 0; y < field.height(); ++y) {
    for (int x = 0; x < field.width(); ++x) {
      const bool inside = x > 0 && y > 0 && x <= image.width && y <= image.height;
      field.at(x, y) = inside ? image.at(x - 1, y - 1) : background;
    }
  }
  return field;
}

// How much of the finger each of the sensor's pixels sees.
Field Cleanliness(const SwipeOptions& options, Random& random) {
  Field clean(options.sensor.width, options.sensor.stripe_height);
  const Mottle smears(clean.width(), clean.height(), 6, random);
  for (int y = 0; y < clean.height(); ++y) {
    for (int x = 0; x < clean.width(); ++x) {
      clean.at(x, y) = 1 - std::clamp(2 * (smears.At(x, y) - 1 + 1.5F * options.dirt), 0.0F, 0.9F);
    }
  }
  return clean;
}

}  // namespace

absl::StatusOr<Sweep> Decompose(const GreyImage& image, const SwipeOptions& options) {
  WHORL_RETURN_IF_ERROR(Check(options));
  const Outline outline = FindPrint(image);
  if (outline.blocks.empty()) return absl::InvalidArgumentError("the image shows no print");
  // From the sensor's frame at 500 dpi to the image's.
  const Point to_image = std::polar(image.dpi > 0 ? static_cast<float>(image.dpi) / kCoreDpi : 1,
                                    Radians(options.rotation_degrees));
  Point middle;
  for (const Point block : outline.blocks)
    middle += block / static_cast<float>(outline.blocks.size());
  const auto along = [&](Point block) { return ((block - middle) / to_image).imag(); };
  const auto [top, bottom] = std::ranges::minmax(outline.blocks, {}, along);

  const Sensor& sensor = options.sensor;
  const float pitch = static_cast<float>(kCoreDpi) / sensor.dpi;
  const float step = options.speed_cm_per_s * kPixelsPerCm / options.stripes_per_second;
  Random random(options.seed);
  const Field source = Framed(image, outline.background);
  const Field clean = Cleanliness(options, random);
  const float offset = options.max_offset_px * random.Uniform(-1, 1);
  const float start = along(top) - kLeadIn - pitch * sensor.stripe_height - step * random.Uniform();
  const Mottle pace(static_cast<int>(along(bottom) - start), 1, /*grain=*/90, random);
  constexpr float kDirtGrey = 60;

  std::vector<uint8_t> pixels;
  for (float travel = start; travel < along(bottom) + kLeadIn && pixels.size() <= kMaxSweepBytes;) {
    const float advance = step * (1 + options.speed_variation * pace.At(travel - start, 0));
    const bool is_corrupted = random.Chance(options.corrupted_share);
    for (int y = 0; y < sensor.stripe_height; ++y) {
      const float now = travel + advance * options.line_timing * y / sensor.stripe_height;
      for (int x = 0; x < sensor.width; ++x) {
        const float across = pitch * (x - 0.5F * (sensor.width - 1)) - offset - options.shear * now;
        const Point at = middle + to_image * Point(across, now + pitch * y);
        const float skin =
            128 + options.contrast * (source.Sample(at.real() + 1, at.imag() + 1) - 128);
        // The difference of two uniform numbers is near enough to normal, and far cheaper.
        const float first = random.Uniform();
        const float grey = std::lerp(kDirtGrey, skin, clean.at(x, y)) +
                           options.noise_grey_levels * std::sqrt(6.0F) * (first - random.Uniform());
        pixels.push_back(static_cast<uint8_t>(
            is_corrupted ? 256 * first : std::clamp(grey + 0.5F, 0.0F, 255.0F)));
      }
    }
    travel += advance;
  }
  return Sweep::Create(sensor, pixels);
}

uint64_t SwipeSeed(uint64_t seed, uint64_t finger, int impression) {
  return Random(Random(seed, finger).Bits(), impression).Bits();
}

absl::StatusOr<Sweep> SynthesizeSweep(uint64_t finger, int impression,
                                      const SwipeOptions& options) {
  SwipeOptions swipe = options;
  swipe.seed = SwipeSeed(options.seed, finger, impression);
  return Decompose(SyntheticFinger(finger, options.seed).Impression(impression), swipe);
}

}  // namespace whorl
