#ifndef WHORL_CORE_SWEEP_RIDGES_PACED_SWEEP_H_
#define WHORL_CORE_SWEEP_RIDGES_PACED_SWEEP_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/sweep/ridges/pose.h"
#include "core/sweep/ridges/travel.h"
#include "core/sweep/ridges/wave_rows.h"
#include "core/sweep/sweep.h"

namespace whorl::ridges {

// A sweep's waves, and where its stripes seem to lie on the skin.
struct PacedSweep {
  struct Stripe {
    int index = 0;
    Travel place;  // Of its middle.
  };

  Sensor sensor;                // The sweep's; but single lines are taken as one tall stripe.
  std::vector<Stripe> stripes;  // Those with ridges, of which there is at least one.
  WaveRows rows;
  Offset origin;  // Where the first cell of `rows` lies among the stripes.
};

// INVALID_ARGUMENT with the cause if `sweep` does not show enough of a finger to compare.
absl::StatusOr<PacedSweep> PaceSweep(const Sweep& sweep);

// The same of a touch image at 500 dpi, whose lines count as stripes.
absl::StatusOr<WaveRows> TouchRows(int width, std::span<const uint8_t> pixels);

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_PACED_SWEEP_H_
