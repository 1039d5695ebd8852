#include "core/index/minutia_disk.h"

#include <cmath>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "core/index/heading.h"

namespace whorl {

AlignedMinutia AlignedMinutia::FromCode(size_t code) {
  const auto number = static_cast<int>(code);
  return {number / kDifferences / kBearings, number / kDifferences % kBearings,
          number % kDifferences};
}

size_t AlignedMinutia::CodeCount(float radius_px) {
  return (static_cast<size_t>(radius_px / kStep) + 1) * kBearings * kDifferences;
}

absl::Status CheckDiskRadius(float radius_px) {
  if (radius_px >= 20 && radius_px <= 1000) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the disk radius is ", radius_px, " pixels, where 20 to 1000 is accepted"));
}

std::vector<AlignedMinutia> MinutiaDisk(PrintView print, size_t centre, float radius_px) {
  const PackedMinutia origin = print[centre];
  std::vector<AlignedMinutia> disk;
  disk.reserve(print.size());
  for (size_t k = 0; k < print.size(); ++k) {
    const auto dx = static_cast<float>(print[k].x() - origin.x());
    const auto dy = static_cast<float>(print[k].y() - origin.y());
    const float distance = std::sqrt(dx * dx + dy * dy);
    if (k == centre || distance > radius_px) continue;
    const float bearing_turns = HeadingTurns(dx, dy) - origin.direction_steps() / 256.0F + 2;
    const int difference_steps =
        std::abs(static_cast<int8_t>(print[k].direction_steps() - origin.direction_steps()));
    disk.push_back(
        {static_cast<int>(distance / AlignedMinutia::kStep),
         static_cast<int>(bearing_turns * AlignedMinutia::kBearings) % AlignedMinutia::kBearings,
         difference_steps * 360 / (256 * AlignedMinutia::kStep)});
  }
  return disk;
}

}  // namespace whorl
