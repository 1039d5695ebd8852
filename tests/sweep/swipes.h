#ifndef WHORL_TESTS_SWEEP_SWIPES_H_
#define WHORL_TESTS_SWEEP_SWIPES_H_

#include <map>
#include <utility>
#include <vector>

#include "core/sweep/sweep_matcher.h"
#include "core/synth/image_synth.h"
#include "core/synth/sweep_synth.h"

// Synthetic sweeps for tests and benchmarks. A failure here aborts.

namespace whorl::swipes {

inline const SweepMatcher& Default() { return *SweepMatcher::Named(kDefaultSweepMatcher).value(); }

// Growing a finger takes far longer than sweeping it.
inline const GreyImage& Image(int finger, int impression) {
  static auto& images = *new std::map<std::pair<int, int>, GreyImage>;
  const auto [entry, is_new] = images.try_emplace({finger, impression});
  if (is_new) entry->second = SyntheticFinger(finger).Impression(impression);
  return entry->second;
}

inline Sweep Swipe(int finger, int impression, SwipeOptions options = {}) {
  options.seed = SwipeSeed(options.seed, finger, impression);
  return Decompose(Image(finger, impression), options).value();
}

// The stripes of `sweep` with these numbers.
inline Sweep Pick(const Sweep& sweep, const std::vector<int>& stripes) {
  std::vector<uint8_t> pixels;
  for (const int i : stripes)
    pixels.insert(pixels.end(), sweep.stripe(i).begin(), sweep.stripe(i).end());
  return Sweep::Create(sweep.sensor(), pixels).value();
}

// From `first` towards `end`, without it.
inline std::vector<int> Range(int first, int end, int step = 1) {
  std::vector<int> numbers;
  for (int i = first; step > 0 ? i < end : i > end; i += step) numbers.push_back(i);
  return numbers;
}

inline SweepMatch Compare(const Sweep& probe, const Sweep& reference,
                          const SweepMatcher& matcher = Default()) {
  return matcher.Probe(probe, kMaxSweepRotationDegrees)
      .value()
      ->Compare(matcher.Prepare(reference).value().features)
      .value();
}

}  // namespace whorl::swipes

#endif  // WHORL_TESTS_SWEEP_SWIPES_H_
