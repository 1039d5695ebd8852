#ifndef WHORL_CORE_IMAGE_SWEEP_FILE_H_
#define WHORL_CORE_IMAGE_SWEEP_FILE_H_

#include <filesystem>

#include "absl/status/statusor.h"
#include "core/sweep/sweep.h"

namespace whorl {

// What the caller knows of the sensor; 0 leaves it to the files.
struct SweepFileOptions {
  int stripe_height = 0;
  int dpi = 0;
};

// Reads a sweep from an image of stacked stripes, or from a folder with one image for each frame.
//
// A stacked image needs its stripe height from `options` or from a name that ends in WIDTHxHEIGHT,
// such as "alice-256x8.png". Frames are taken in the order of their names, with numbers compared by
// value; files that are hidden or lack an image's extension are passed over. Without a resolution
// from `options` or a plausible one in the file, it is 500 dpi. Errors name the path.
absl::StatusOr<Sweep> ReadSweep(const std::filesystem::path& path,
                                const SweepFileOptions& options = {});

// Whether `path` is an image that its name marks as stacked stripes. A touch image whose name ends
// in its own size is not.
bool IsNamedAsSweep(const std::filesystem::path& path);

// Writes the stripes stacked in a PNG named STEM-WIDTHxHEIGHT.png, and returns that path.
absl::StatusOr<std::filesystem::path> WriteSweep(const Sweep& sweep,
                                                 const std::filesystem::path& stem);

}  // namespace whorl

#endif  // WHORL_CORE_IMAGE_SWEEP_FILE_H_
