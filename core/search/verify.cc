#include "core/search/verify.h"

#include <algorithm>
#include <functional>

#include "core/search/fusion.h"
#include "core/search/probe.h"

namespace whorl {
namespace {

Fusion Fuse(std::span<const ProbePrint> probe, std::span<const Finger> enrolled) {
  Fusion fusion;
  for (size_t i = 0; i < probe.size(); ++i) {
    for (size_t k = 0; k < enrolled.size(); ++k) {
      const auto& [position, print] = enrolled[k];
      if (!probe[i].MayBeAt(position)) continue;
      fusion.Add({probe[i].skin, position, probe[i].matcher.Compare(print.view()), i, k});
    }
  }
  return fusion;
}

}  // namespace

absl::StatusOr<float> Verify(std::span<const Finger> probe, std::span<const Finger> enrolled,
                             float max_rotation_degrees, bool across_positions) {
  const Fusion fusion = Fuse(PrepareProbe(probe, max_rotation_degrees, across_positions), enrolled);
  if (fusion.empty()) {
    return absl::InvalidArgumentError(
        "the subject has no print at any of the finger positions that the samples name");
  }
  return fusion.Score();
}

std::vector<FingerExplanation> Explain(std::span<const Finger> probe,
                                       std::span<const Finger> enrolled, float max_rotation_degrees,
                                       bool across_positions) {
  const std::vector<ProbePrint> prints =
      PrepareProbe(probe, max_rotation_degrees, across_positions);
  std::vector<FingerExplanation> fingers;
  for (const auto& [best, share] : Fuse(prints, enrolled).Shares()) {
    const Matcher& matcher = prints[best.probe_print].matcher;
    fingers.push_back({best.probe_print, best.enrolled_print, best.score, share,
                       matcher.Correspond(enrolled[best.enrolled_print].print.view())});
  }
  std::ranges::stable_sort(fingers, std::greater(), [](const FingerExplanation& finger) {
    return std::pair(finger.share, finger.score);
  });
  return fingers;
}

}  // namespace whorl
