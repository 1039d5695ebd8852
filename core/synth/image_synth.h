#ifndef WHORL_CORE_SYNTH_IMAGE_SYNTH_H_
#define WHORL_CORE_SYNTH_IMAGE_SYNTH_H_

#include <cstdint>

#include "core/image/grey_image.h"
#include "core/synth/field.h"

namespace whorl {

// How much the impressions of one finger differ.
struct ImpressionOptions {
  float max_shift_px = 25;
  float max_rotation_degrees = 8;
  // From 0, none, to 1; the defaults are a fair capture.
  float distortion = 0.5F;
  float pressure_variation = 0.5F;
  float noise = 0.5F;
};

// A finger that nobody has, made in the manner of SFinGe (Cappelli and others, "Synthetic
// Fingerprint-image Generation"). The same numbers give the same finger. Thread-safe.
class SyntheticFinger {
 public:
  static constexpr int kImageWidth = 352;
  static constexpr int kImageHeight = 464;

  explicit SyntheticFinger(uint64_t finger, uint64_t seed = 1);

  // At 500 dpi. Each `impression` has its own placement, pressure, distortion and noise.
  GreyImage Impression(int impression, const ImpressionOptions& options = {}) const;

 private:
  uint64_t identity_;
  Field skin_;  // High on ridges; low in valleys, pores and creases.
  float half_width_;
  float half_height_;
};

}  // namespace whorl

#endif  // WHORL_CORE_SYNTH_IMAGE_SYNTH_H_
