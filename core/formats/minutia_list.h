#ifndef WHORL_CORE_FORMATS_MINUTIA_LIST_H_
#define WHORL_CORE_FORMATS_MINUTIA_LIST_H_

#include <span>
#include <vector>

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
  int quality = 0;  // 1 to 100, or 0 if it is not reported.
};

struct Resolution {
  float x_dpi = kCoreDpi;
  float y_dpi = kCoreDpi;
};

// NIST's older convention has y up and the opposite direction. The topmost minutia gets y = 0.
void FromNistConvention(std::span<ListedMinutia> minutiae);

// INVALID_ARGUMENT unless both lie within kMinDpi and kMaxDpi.
absl::Status CheckResolution(Resolution resolution);

// Brings a plain list to core's convention. INVALID_ARGUMENT, with the cause, if it breaks a limit.
absl::StatusOr<std::vector<RatedMinutia>> ConvertMinutiaList(std::span<const ListedMinutia> listed,
                                                             Resolution resolution);

absl::StatusOr<Print> ToPrint(std::span<const RatedMinutia> minutiae);

// The two in one step.
absl::StatusOr<Print> ReadMinutiaList(std::span<const ListedMinutia> listed, Resolution resolution);

}  // namespace whorl

#endif  // WHORL_CORE_FORMATS_MINUTIA_LIST_H_
