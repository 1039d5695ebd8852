#ifndef WHORL_TESTS_SAMPLE_HELPERS_H_
#define WHORL_TESTS_SAMPLE_HELPERS_H_

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "core/match/matcher.h"
#include "core/sample/sample.h"
#include "core/synth/image_synth.h"
#include "tests/support/testing.h"

namespace whorl::test {

// Far above any stranger: 1 in a million.
inline constexpr float kSureScore = 60;

inline const GreyImage& Touch(int finger, int impression = 1) {
  static auto& made = *new std::map<std::pair<int, int>, GreyImage>;
  GreyImage& image = made[{finger, impression}];
  if (image.pixels.empty()) image = SyntheticFinger(finger).Impression(impression);
  return image;
}

// The one finger of a sample.
template <typename Sample>
SampleFinger Only(const Sample& sample, const SampleOptions& options = {}) {
  SampleContent content = Value(ReadSample(sample, options));
  EXPECT_EQ(content.fingers.size(), 1);
  return std::move(content.fingers.front());
}

inline float Score(const SampleFinger& a, const SampleFinger& b) {
  return Matcher(a.finger.print.view()).Compare(b.finger.print.view());
}

inline std::vector<int> Positions(const SampleContent& content) {
  std::vector<int> positions;
  positions.reserve(content.fingers.size());
  for (const SampleFinger& finger : content.fingers) positions.push_back(finger.finger.position);
  return positions;
}

// How many of the minutiae of `a` are in `b` too, in the frame of their images.
inline int CountShared(const SampleFinger& a, const SampleFinger& b, float px, float degrees,
                       bool same_type = false) {
  return static_cast<int>(std::ranges::count_if(a.minutiae, [&](const Minutia& one) {
    return std::ranges::any_of(b.minutiae, [&](const Minutia& other) {
      return std::hypot(one.x - other.x, one.y - other.y) <= px &&
             std::abs(WrapAngle(one.direction - other.direction)) <= Radians(degrees) &&
             (!same_type || one.type == other.type);
    });
  }));
}

}  // namespace whorl::test

#endif  // WHORL_TESTS_SAMPLE_HELPERS_H_
