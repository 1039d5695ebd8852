#include "core/formats/minutia_list.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"

namespace whorl {

void FromNistConvention(std::span<ListedMinutia> minutiae) {
  float top = 0;
  for (const ListedMinutia& minutia : minutiae) top = std::max(top, minutia.y);
  for (ListedMinutia& minutia : minutiae) {
    minutia.y = top - minutia.y;
    minutia.angle_degrees += 180;
  }
}

absl::Status CheckResolution(Resolution resolution) {
  for (const float dpi : {resolution.x_dpi, resolution.y_dpi}) {
    if (!(dpi >= kMinDpi && dpi <= kMaxDpi)) {
      return absl::InvalidArgumentError(absl::StrCat("the resolution is ", dpi, " dpi, where ",
                                                     kMinDpi, " to ", kMaxDpi, " is accepted"));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<RatedMinutia>> ConvertMinutiaList(std::span<const ListedMinutia> listed,
                                                             Resolution resolution) {
  WHORL_RETURN_IF_ERROR(CheckResolution(resolution));
  std::vector<RatedMinutia> minutiae;
  minutiae.reserve(listed.size());
  for (const ListedMinutia& minutia : listed) {
    // NaN passes both tests, and Print::Create names it.
    if (std::abs(minutia.x) > kMaxCoordinate || std::abs(minutia.y) > kMaxCoordinate) {
      return absl::InvalidArgumentError(absl::StrCat(
          "minutia ", minutiae.size() + 1, " has a coordinate beyond ", kMaxCoordinate, " pixels"));
    }
    if (std::abs(minutia.angle_degrees) > 720) {
      return absl::InvalidArgumentError(
          absl::StrCat("minutia ", minutiae.size() + 1, " has an angle beyond 720 degrees"));
    }
    minutiae.push_back(
        {{minutia.x * (kCoreDpi / resolution.x_dpi), minutia.y * (kCoreDpi / resolution.y_dpi),
          -Radians(minutia.angle_degrees), minutia.type},
         minutia.quality});
  }
  return minutiae;
}

absl::StatusOr<Print> ToPrint(std::span<const RatedMinutia> minutiae) {
  return Print::Create(std::vector<Minutia>(minutiae.begin(), minutiae.end()));
}

absl::StatusOr<Print> ReadMinutiaList(std::span<const ListedMinutia> listed,
                                      Resolution resolution) {
  WHORL_ASSIGN_OR_RETURN(const auto minutiae, ConvertMinutiaList(listed, resolution));
  return ToPrint(minutiae);
}

}  // namespace whorl
