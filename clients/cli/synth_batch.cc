#include "clients/cli/synth_batch.h"

#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "clients/cli/files.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"

namespace whorl::cli {

std::vector<Flag> SynthBatch::Flags() {
  const auto number = [](const char* name, auto* target, const char* help, double low,
                         double high) {
    return Flag{.names = name, .target = target, .help = help, .range = std::pair(low, high)};
  };
  return {{"DIR", &folder, "Where to write", /*required=*/true},
          number("--fingers", &fingers, "How many fingers", 1, 1e9),
          number("--impressions", &impressions, "How many impressions of each", 1, 1e9),
          number("--first-finger", &first_finger, "The first finger's number", 1, 1e9),
          number("--first-impression", &first_impression, "The first impression's number", 1, 1e9),
          {"--seed", &seed, "Another seed gives other fingers"},
          number("--max-shift", &impression.max_shift_px, "Pixels that a finger is misplaced by", 0,
                 100),
          number("--max-rotation", &impression.max_rotation_degrees,
                 "Degrees that a finger is turned by, either way", 0, 180),
          number("--distortion", &impression.distortion, "How far the skin is dragged", 0, 1),
          number("--pressure", &impression.pressure_variation, "How much pressure varies", 0, 1),
          number("--noise", &impression.noise, "How dry and grainy the skin looks", 0, 1)};
}

absl::StatusOr<Exit> SynthBatch::Write(std::string_view noun, Writer write) const {
  WHORL_RETURN_IF_ERROR(CreateFolder(folder));
  absl::Mutex mutex;
  absl::Status outcome;
  const auto proceeds_after = [&](const absl::Status& status) {
    const absl::MutexLock lock(&mutex);
    outcome.Update(status);
    return outcome.ok();
  };
  {
    ProgressBar progress(fingers);
    WorkerPool::Shared().ParallelFor(fingers, [&](size_t index) {
      if (!proceeds_after(absl::OkStatus())) return;
      const int number = first_finger + static_cast<int>(index);
      const SyntheticFinger finger(number, seed);
      for (int i = first_impression; i < first_impression + impressions; ++i) {
        const auto stem = std::filesystem::path(folder) / absl::StrCat(number, "_", i);
        if (!proceeds_after(write(finger.Impression(i, impression), number, i, stem))) return;
      }
      progress.Advance();
    });
  }
  WHORL_RETURN_IF_ERROR(outcome);
  std::cout << "Wrote " << Count(size_t{1} * fingers * impressions, noun) << " to "
            << Printable(folder) << ".\n";
  return Exit::kSuccess;
}

void AddSensorFlags(SwipeOptions& swipe, std::vector<Flag>& flags) {
  flags.insert(
      flags.end(),
      {{"--width", &swipe.sensor.width, "Pixels across the sensor"},
       {"--stripe-height", &swipe.sensor.stripe_height, "Lines in a stripe"},
       {"--dpi", &swipe.sensor.dpi, "The sensor's resolution"},
       {"--stripe-rate", &swipe.stripes_per_second, "Stripes a second"},
       {"--line-timing", &swipe.line_timing, "The share of a stripe's time that its scan takes"},
       {"--contrast", &swipe.contrast, "Scales the image's contrast"},
       {"--dirt", &swipe.dirt, "How much of the sensor is soiled, from 0 to 1"},
       {"--sensor-noise", &swipe.noise_grey_levels, "The noise's deviation, in grey levels"},
       {"--corrupted", &swipe.corrupted_share, "The share of stripes that are random bytes"},
       {"--speed-variation", &swipe.speed_variation, "The share by which a swipe's speed wanders"},
       {"--shear", &swipe.shear, "Pixels that the finger moves right for each pixel along"}});
}

}  // namespace whorl::cli
