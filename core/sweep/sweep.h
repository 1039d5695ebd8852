#ifndef WHORL_CORE_SWEEP_SWEEP_H_
#define WHORL_CORE_SWEEP_SWEEP_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace whorl {

inline constexpr int kMinSweepDpi = 250;
inline constexpr int kMaxSweepDpi = 1200;
// A stripe's size on the skin, in pixels at 500 dpi.
inline constexpr int kMinStripeWidth = 64;
inline constexpr int kMaxStripeWidth = 512;
inline constexpr int kMaxStripeHeight = 160;
inline constexpr int kMaxStripes = 16384;
inline constexpr size_t kMaxSweepBytes = size_t{4} << 20;

// The shape of a sweep sensor's stripes.
struct Sensor {
  int width = 256;
  int stripe_height = 8;
  int dpi = 500;

  size_t stripe_bytes() const { return static_cast<size_t>(width) * stripe_height; }
  // INVALID_ARGUMENT with the cause if it is outside the limits above.
  absl::Status Check() const;
  // Such as "256 x 8 at 500 dpi".
  std::string ToString() const;

  friend bool operator==(const Sensor&, const Sensor&) = default;
};

// The raw output of a sensor for one swipe: whole stripes, within the limits above. Whether they
// show a finger is for a matcher to say.
class Sweep {
 public:
  // `pixels` are 8-bit grey, line after line and stripe after stripe. INVALID_ARGUMENT with the
  // cause if they do not fit `sensor`, or a limit is broken.
  static absl::StatusOr<Sweep> Create(const Sensor& sensor, std::span<const uint8_t> pixels);
  static absl::StatusOr<Sweep> Create(const Sensor& sensor, std::string_view pixels);

  const Sensor& sensor() const { return sensor_; }
  int stripe_count() const { return static_cast<int>(pixels_.size() / sensor_.stripe_bytes()); }
  std::span<const uint8_t> pixels() const { return pixels_; }
  std::span<const uint8_t> stripe(int index) const {
    return pixels().subspan(index * sensor_.stripe_bytes(), sensor_.stripe_bytes());
  }

 private:
  Sweep(const Sensor& sensor, std::span<const uint8_t> pixels)
      : sensor_(sensor), pixels_(pixels.begin(), pixels.end()) {}

  Sensor sensor_;
  std::vector<uint8_t> pixels_;
};

}  // namespace whorl

#endif  // WHORL_CORE_SWEEP_SWEEP_H_
