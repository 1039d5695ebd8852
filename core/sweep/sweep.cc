#include "core/sweep/sweep.h"

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/minutiae/minutia.h"

namespace whorl {

absl::Status Sensor::Check() const {
  if (dpi < kMinSweepDpi || dpi > kMaxSweepDpi) {
    return absl::InvalidArgumentError(absl::StrCat("a sweep's dpi must be from ", kMinSweepDpi,
                                                   " to ", kMaxSweepDpi, ", not ", dpi));
  }
  const auto check = [&](const char* name, int value, int low, int high) {
    if (value >= low && value <= high) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat("a sweep's ", name, " must be from ", low,
                                                   " to ", high, " pixels at ", dpi, " dpi, not ",
                                                   value));
  };
  const auto scaled = [&](int length) { return length * dpi / kCoreDpi; };
  WHORL_RETURN_IF_ERROR(check("width", width, scaled(kMinStripeWidth), scaled(kMaxStripeWidth)));
  return check("stripe height", stripe_height, 1, scaled(kMaxStripeHeight));
}

std::string Sensor::ToString() const {
  return absl::StrCat(width, " x ", stripe_height, " at ", dpi, " dpi");
}

absl::StatusOr<Sweep> Sweep::Create(const Sensor& sensor, std::span<const uint8_t> pixels) {
  WHORL_RETURN_IF_ERROR(sensor.Check());
  if (pixels.empty()) return absl::InvalidArgumentError("the sweep has no pixels");
  if (pixels.size() > kMaxSweepBytes) {
    return absl::InvalidArgumentError(absl::StrCat("the sweep is too large: ", pixels.size(),
                                                   " pixels, where the limit is ", kMaxSweepBytes));
  }
  if (pixels.size() % sensor.stripe_bytes() != 0) {
    return absl::InvalidArgumentError(absl::StrCat("the sweep's ", pixels.size(),
                                                   " pixels are not a whole number of stripes of ",
                                                   sensor.width, " x ", sensor.stripe_height));
  }
  if (const size_t stripes = pixels.size() / sensor.stripe_bytes(); stripes > kMaxStripes) {
    return absl::InvalidArgumentError(absl::StrCat("the sweep is too large: ", stripes,
                                                   " stripes, where the limit is ", kMaxStripes));
  }
  return Sweep(sensor, pixels);
}

absl::StatusOr<Sweep> Sweep::Create(const Sensor& sensor, std::string_view pixels) {
  return Create(sensor, {reinterpret_cast<const uint8_t*>(pixels.data()), pixels.size()});
}

}  // namespace whorl
