#include "core/search/verify.h"

#include "core/match/matcher.h"
#include "core/search/fusion.h"

namespace whorl {

absl::StatusOr<float> Verify(std::span<const Finger> probe, std::span<const Finger> enrolled,
                             float max_rotation_degrees) {
  Fusion fusion;
  for (const Finger& finger : probe) {
    const Matcher matcher(finger.print.view(), max_rotation_degrees);
    for (const Finger& reference : enrolled) {
      if (!MayBeSameFinger(finger.position, reference.position)) continue;
      fusion.Add(finger.position, reference.position, matcher.Compare(reference.print.view()));
    }
  }
  if (fusion.empty()) {
    return absl::InvalidArgumentError(
        "the subject has no print at any of the finger positions that the samples name");
  }
  return fusion.Score();
}

}  // namespace whorl
