#include "core/synth/ridge_growth.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <vector>

#include "core/minutiae/minutia.h"

namespace whorl {
namespace {

// Ridges are grown at half the resolution, which has four points to a period and is a sixteenth of
// the work. Pixels in a block share a filter.
constexpr int kBlock = 4;
constexpr int kRadius = 5;
constexpr int kSide = 2 * kRadius + 1;
constexpr int kRounds = 11;
constexpr int kPixelsPerSeed = 220;
constexpr float kGain = 2.6F;

using Filter = std::array<float, kSide * kSide>;

// The envelope is a little longer along the ridges, which keeps them whole.
Filter Gabor(float orientation, float period) {
  Filter envelope;
  Filter taps;
  const std::complex<float> to_ridge = std::polar(1 / period, -orientation);
  float mass = 0;
  float mean = 0;
  for (int i = 0; i < kSide * kSide; ++i) {
    const int x = i % kSide - kRadius;
    const int y = i / kSide - kRadius;
    const std::complex<float> at = to_ridge * std::complex<float>(x, y);
    envelope[i] = std::exp(-2.0F * at.real() * at.real() - 2.8F * at.imag() * at.imag());
    taps[i] = std::cos(2 * kPi * at.imag());
    mass += envelope[i];
    mean += envelope[i] * taps[i];
  }
  for (int i = 0; i < kSide * kSide; ++i)
    taps[i] = 2 * envelope[i] * (taps[i] - mean / mass) / mass;
  return taps;
}

// `from` and `to` have a margin of kRadius.
void Grow(const std::vector<Filter>& filters, const Field& from, Field& to) {
  const int blocks = (from.width() - 2 * kRadius) / kBlock;
  for (int y = 0; y < from.height() - 2 * kRadius; ++y) {
    for (int block = 0; block < blocks; ++block) {
      const Filter& filter = filters[y / kBlock * blocks + block];
      std::array<float, kBlock> sums = {};
      for (int dy = 0; dy < kSide; ++dy) {
        const float* line = &from.at(block * kBlock, y + dy);
        for (int dx = 0; dx < kSide; ++dx) {
          for (int i = 0; i < kBlock; ++i) sums[i] += filter[dy * kSide + dx] * line[dx + i];
        }
      }
      for (int i = 0; i < kBlock; ++i) {
        const float grown = kGain * sums[i];
        to.at(block * kBlock + i + kRadius, y + kRadius) =
            grown / std::sqrt(1 + 0.8F * grown * grown);
      }
    }
  }
}

// Doubles the resolution, with a Lanczos kernel for the points between.
Field Enlarge(const Field& half, int width, int height) {
  const auto between = [](auto at) {
    return 0.61F * (at(0) + at(1)) - 0.135F * (at(-1) + at(2)) + 0.025F * (at(-2) + at(3));
  };
  Field wide(width, half.height());
  for (int y = 0; y < half.height(); ++y) {
    for (int x = 0; x < width; ++x) {
      const auto at = [&](int step) { return half.at(x / 2 + kRadius + step, y); };
      wide.at(x, y) = x % 2 == 0 ? at(0) : between(at);
    }
  }
  Field full(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const auto at = [&](int step) { return wide.at(x, y / 2 + kRadius + step); };
      full.at(x, y) = y % 2 == 0 ? at(0) : between(at);
    }
  }
  return full;
}

}  // namespace

Field GrowRidges(const RidgeFlow& flow, int width, int height, Random& random) {
  std::vector<Filter> filters;
  for (int y = kBlock - height / 2; y < height / 2; y += 2 * kBlock) {
    for (int x = kBlock - width / 2; x < width / 2; x += 2 * kBlock) {
      filters.push_back(Gabor(flow.Orientation(x, y), flow.Period(x, y) / 2));
    }
  }
  Field ridges(width / 2 + 2 * kRadius, height / 2 + 2 * kRadius);
  Field next = ridges;
  for (int i = 0; i < width * height / 4 / kPixelsPerSeed; ++i) {
    const int x = kRadius + random.Below(width / 2);
    ridges.at(x, kRadius + random.Below(height / 2)) = random.Chance(0.5F) ? 8 : -8;
  }
  for (int round = 0; round < kRounds; ++round) {
    Grow(filters, ridges, next);
    std::swap(ridges, next);
  }
  return Enlarge(ridges, width, height);
}

}  // namespace whorl
