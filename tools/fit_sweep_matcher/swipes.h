#ifndef WHORL_TOOLS_FIT_SWEEP_MATCHER_SWIPES_H_
#define WHORL_TOOLS_FIT_SWEEP_MATCHER_SWIPES_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/random.h"
#include "core/sweep/ridges/wave_rows.h"
#include "core/sweep/sweep.h"

namespace whorl::fit {

struct Swipe {
  int finger = 0;
  int image = 0;
  // A mirrored finger is nobody else's, which doubles the strangers.
  bool is_mirrored = false;
  Sweep sweep;
  ridges::WaveRows rows;
};

// That `share` of the stripes, after passing over the share `from`.
absl::StatusOr<Sweep> PartOf(const Sweep& sweep, float share, float from);

// Sweeps at all speeds from the images of one sensor: most on the paper's sensor, and some short,
// narrow or tall.
struct SwipeSet {
  std::string name;
  std::vector<Swipe> swipes;

  // From a folder of FINGER_IMPRESSION images. Mates are needed, and at least two fingers.
  static absl::StatusOr<SwipeSet> FromFolder(const std::filesystem::path& folder, Random& random);
  static SwipeSet Synthetic(Random& random);

  // Of another image of `probe`'s finger; null if there is none.
  const Swipe* DrawMate(const Swipe& probe, Random& random) const;
  const Swipe& DrawStranger(const Swipe& probe, Random& random) const;
};

}  // namespace whorl::fit

#endif  // WHORL_TOOLS_FIT_SWEEP_MATCHER_SWIPES_H_
