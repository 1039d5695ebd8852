#include "core/formats/minutia_list.h"

#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"

namespace whorl {

absl::StatusOr<Print> ReadMinutiaList(std::span<const ListedMinutia> listed,
                                      Resolution resolution) {
  for (const float dpi : {resolution.x_dpi, resolution.y_dpi}) {
    if (!(dpi >= kMinDpi && dpi <= kMaxDpi)) {
      return absl::InvalidArgumentError(absl::StrCat("the resolution is ", dpi, " dpi, where ",
                                                     kMinDpi, " to ", kMaxDpi, " is accepted"));
    }
  }
  std::vector<Minutia> minutiae;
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
    minutiae.push_back({minutia.x * (kCoreDpi / resolution.x_dpi),
                        minutia.y * (kCoreDpi / resolution.y_dpi), -Radians(minutia.angle_degrees),
                        minutia.type});
  }
  return Print::Create(minutiae);
}

}  // namespace whorl
