#ifndef WHORL_CORE_SYNTH_SWEEP_SYNTH_H_
#define WHORL_CORE_SYNTH_SWEEP_SYNTH_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "core/image/grey_image.h"
#include "core/sweep/sweep.h"

namespace whorl {

// A sweep sensor and a swipe over it. The default sensor is the paper's, on which stripes stop
// overlapping at 13 cm/s. Lengths are pixels at 500 dpi.
struct SwipeOptions {
  Sensor sensor = {};
  float stripes_per_second = 320;
  // The share of a stripe's time that scanning its lines takes. The finger moves on meanwhile,
  // which squeezes its picture; a negative share scans against the movement and stretches it.
  float line_timing = 0.125F;
  float contrast = 1;
  // From 0 to 1: how much of the sensor is soiled. Dirt stays in its place in every stripe.
  float dirt = 0.05F;
  float noise_grey_levels = 5;
  float corrupted_share = 0.02F;  // Of the stripes, which are random bytes instead.

  float speed_cm_per_s = 10;
  float speed_variation = 0.2F;  // The speed wanders by up to this share of itself.
  float shear = 0;               // Pixels that the finger moves right for each pixel along.
  float rotation_degrees = 0;    // Of the finger on the sensor, counter-clockwise.
  float max_offset_px = 15;      // The finger's middle misses the sensor's by up to this.
  uint64_t seed = 1;
};

// Cuts `image` into the stripes that such a swipe would give, from just above its print to just
// below. An image without a resolution is taken as 500 dpi. INVALID_ARGUMENT if an option is out of
// range, the image is blank or the sweep would break a limit.
absl::StatusOr<Sweep> Decompose(const GreyImage& image, const SwipeOptions& options);

// One swipe of a SyntheticFinger, whose number and impression also vary `options.seed`'s swipe.
absl::StatusOr<Sweep> SynthesizeSweep(uint64_t finger, int impression,
                                      const SwipeOptions& options = {});

// The seed that SynthesizeSweep gives Decompose.
uint64_t SwipeSeed(uint64_t seed, uint64_t finger, int impression);

}  // namespace whorl

#endif  // WHORL_CORE_SYNTH_SWEEP_SYNTH_H_
