#ifndef WHORL_CORE_MINUTIAE_PRINT_H_
#define WHORL_CORE_MINUTIAE_PRINT_H_

#include <compare>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "core/minutiae/minutia.h"

namespace whorl {

// The number of minutiae that a sample may list, before repeats are merged.
inline constexpr int kMinMinutiae = 7;
inline constexpr int kMaxMinutiae = 255;
// The number that must remain after that.
inline constexpr int kMinDistinctMinutiae = 4;
// The width and height that the minutiae of one finger may span: 10 cm.
inline constexpr int kMaxPrintSpan = 2000;

// A minutia in four bytes, which is what lets a gallery fit in memory. From the lowest bit:
// x (11 bits), y (11), direction in 256ths of a turn (8), type (2).
struct PackedMinutia {
  static constexpr int kYShift = 11;
  static constexpr int kDirectionShift = 22;
  static constexpr int kTypeShift = 30;
  static constexpr uint32_t kCoordinateMask = 0x7ff;
  // Coordinates are stored with the centre of the print's bounding box here.
  static constexpr int kCentre = 1024;
  static constexpr float kRadiansPerStep = kPi / 128;

  // Relative to the print's centre.
  int x() const { return static_cast<int>(bits & kCoordinateMask) - kCentre; }
  int y() const { return static_cast<int>((bits >> kYShift) & kCoordinateMask) - kCentre; }
  uint8_t direction_steps() const { return static_cast<uint8_t>(bits >> kDirectionShift); }
  MinutiaType type() const { return static_cast<MinutiaType>(bits >> kTypeShift); }

  Minutia Unpack() const {
    return {static_cast<float>(x()), static_cast<float>(y()), direction_steps() * kRadiansPerStep,
            type()};
  }

  friend auto operator<=>(PackedMinutia, PackedMinutia) = default;

  uint32_t bits;
};

// The minutiae of a Print, wherever they are kept.
using PrintView = std::span<const PackedMinutia>;

// The minutiae of one impression in canonical form: valid, centred, distinct and sorted. Two lists
// that differ only in order, repeats or a shift by whole pixels give equal prints.
class Print {
 public:
  // INVALID_ARGUMENT, with the cause, if `minutiae` break a limit above or are not finite.
  static absl::StatusOr<Print> Create(std::span<const Minutia> minutiae);

  // Reads what bytes() gave; DATA_LOSS for anything else.
  static absl::StatusOr<Print> FromBytes(std::string_view bytes);

  // The packed minutiae, little-endian. Galleries store this, so the layout must not change.
  std::string_view bytes() const;

  PrintView view() const { return minutiae_; }
  std::vector<Minutia> Unpack() const;

  friend bool operator==(const Print&, const Print&) = default;

 private:
  explicit Print(std::vector<PackedMinutia> minutiae) : minutiae_(std::move(minutiae)) {}

  std::vector<PackedMinutia> minutiae_;
};

}  // namespace whorl

#endif  // WHORL_CORE_MINUTIAE_PRINT_H_
