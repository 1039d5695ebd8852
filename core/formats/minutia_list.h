#ifndef WHORL_CORE_FORMATS_MINUTIA_LIST_H_
#define WHORL_CORE_FORMATS_MINUTIA_LIST_H_

#include <span>

#include "absl/status/statusor.h"
#include "core/minutiae/print.h"

namespace whorl {

inline constexpr int kMinDpi = 100;
inline constexpr int kMaxDpi = 5000;
// How far from the origin a listed minutia may lie, in its own pixels: what ISO's 14 bits hold.
inline constexpr int kMaxCoordinate = 16383;

// A minutia in the convention of ISO/IEC 19794-2: pixels at the sample's own resolution, x to the
// right, y down, and the angle counter-clockwise from the x axis as seen on the screen.
struct ListedMinutia {
  float x = 0;
  float y = 0;
  float angle_degrees = 0;
  MinutiaType type = MinutiaType::kUnknown;
};

struct Resolution {
  float x_dpi = kCoreDpi;
  float y_dpi = kCoreDpi;
};

// Brings a plain list to core's convention. INVALID_ARGUMENT, with the cause, if it breaks a limit.
absl::StatusOr<Print> ReadMinutiaList(std::span<const ListedMinutia> listed, Resolution resolution);

}  // namespace whorl

#endif  // WHORL_CORE_FORMATS_MINUTIA_LIST_H_
