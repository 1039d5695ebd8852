#ifndef WHORL_CORE_SWEEP_RIDGES_STRIPE_WAVES_H_
#define WHORL_CORE_SWEEP_RIDGES_STRIPE_WAVES_H_

#include <span>
#include <vector>

#include "core/sweep/ridges/wave.h"
#include "core/sweep/sweep.h"

namespace whorl::ridges {

// The ridges in each stripe of a sweep, at 500 dpi. A tall stripe is cut into bands of 8 lines.
class StripeWaves {
 public:
  // A band whose waves weigh less in all is blank.
  static constexpr float kMinWeight = 1.5F;

  // `pixels` are whole stripes, at least a cell wide.
  StripeWaves(const Sensor& sensor, std::span<const uint8_t> pixels);
  explicit StripeWaves(const Sweep& sweep) : StripeWaves(sweep.sensor(), sweep.pixels()) {}

  int stripes() const { return static_cast<int>(has_ridges_.size()); }
  int lines() const { return lines_; }
  int cells() const { return cells_; }
  // Pixels from a stripe's middle down to each band's, ascending.
  std::span<const float> band_offsets() const { return band_offsets_; }
  std::span<const Wave> band(int stripe, int band) const {
    return std::span(waves_).subspan((stripe * band_offsets_.size() + band) * cells_, cells_);
  }
  std::span<const Wave> stripe(int stripe) const {
    return {band(stripe, 0).data(), band_offsets_.size() * cells_};
  }
  // False for a stripe that is blank or corrupted.
  bool has_ridges(int stripe) const { return has_ridges_[stripe]; }

 private:
  void Weigh(std::span<const float> amplitudes);

  int lines_ = 0;
  int cells_ = 0;
  std::vector<float> band_offsets_;
  std::vector<Wave> waves_;
  std::vector<bool> has_ridges_;
};

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_STRIPE_WAVES_H_
