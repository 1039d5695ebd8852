#ifndef WHORL_CLIENTS_CLI_SYNTH_BATCH_H_
#define WHORL_CLIENTS_CLI_SYNTH_BATCH_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "clients/cli/command.h"
#include "core/synth/image_synth.h"
#include "core/synth/sweep_synth.h"

// What the commands that make images and sweeps share.

namespace whorl::cli {

// A folder's worth of impressions of synthetic fingers.
struct SynthBatch {
  // Writes one impression, given the path of its file without the extension. Called from several
  // threads.
  using Writer = absl::FunctionRef<absl::Status(const GreyImage& image, int finger, int impression,
                                                const std::filesystem::path& stem)>;

  std::string folder;
  int fingers = 10;
  int impressions = 1;
  int first_finger = 1;
  int first_impression = 1;
  uint64_t seed = 1;
  ImpressionOptions impression = {};

  std::vector<Flag> Flags();
  // Writes them all, and says how many of `noun` that was.
  absl::StatusOr<Exit> Write(std::string_view noun, Writer write) const;
};

// Adds flags for the sensor and what it does to the stripes. Decompose checks their values.
void AddSensorFlags(SwipeOptions& swipe, std::vector<Flag>& flags);

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_SYNTH_BATCH_H_
