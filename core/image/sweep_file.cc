#include "core/image/sweep_file.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/base/status_macros.h"
#include "core/image/grey_image.h"
#include "core/minutiae/minutia.h"

namespace whorl {
namespace {

namespace fs = std::filesystem;

template <typename... Cause>
absl::Status Invalid(const fs::path& path, const Cause&... cause) {
  return absl::InvalidArgumentError(absl::StrCat(path.string(), ": ", cause...));
}

// The HEIGHT of a name that ends in WIDTHxHEIGHT, if WIDTH is the image's; else 0.
int StripeHeightInName(const fs::path& path, int width) {
  const std::string stem = absl::AsciiStrToLower(path.stem().string());
  const std::string shape = stem.substr(stem.find_last_not_of("0123456789x") + 1);
  const std::vector<std::string> sides = absl::StrSplit(shape, 'x');
  int height = 0;
  const bool named = sides.size() >= 2 && sides[sides.size() - 2] == absl::StrCat(width) &&
                     absl::SimpleAtoi(sides.back(), &height);
  return named ? height : 0;
}

// Sorts by name, ignoring case and leading zeros, with numbers in the order of their values.
std::string FrameOrder(const fs::path& path) {
  constexpr size_t kDigits = 20;
  std::string key;
  std::string number;
  for (const char c : path.stem().string() + '.') {
    if (absl::ascii_isdigit(c)) {
      number += c;
      continue;
    }
    if (!number.empty()) key.append(kDigits - std::min(kDigits, number.size()), '0').append(number);
    number.clear();
    key += absl::ascii_tolower(c);
  }
  return key;
}

absl::StatusOr<std::vector<fs::path>> ListFrames(const fs::path& folder) {
  std::vector<std::pair<std::string, fs::path>> frames;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (IsImageName(entry.path())) frames.emplace_back(FrameOrder(entry.path()), entry.path());
  }
  if (error) return absl::ErrnoToStatus(error.value(), folder.string());
  if (frames.empty()) return Invalid(folder, "no images in the folder");
  std::ranges::sort(frames);
  std::vector<fs::path> paths;
  for (size_t i = 0; i < frames.size(); ++i) {
    if (i > 0 && frames[i].first == frames[i - 1].first) {
      return Invalid(folder, paths.back().filename().string(), " and ",
                     frames[i].second.filename().string(), " name the same frame");
    }
    paths.push_back(frames[i].second);
  }
  return paths;
}

// Stacks a folder's frames, and sets `stripe_height` to theirs.
absl::StatusOr<GreyImage> StackFrames(const fs::path& folder, int& stripe_height) {
  WHORL_ASSIGN_OR_RETURN(const std::vector<fs::path> paths, ListFrames(folder));
  GreyImage stack;
  for (const fs::path& path : paths) {
    WHORL_ASSIGN_OR_RETURN(const GreyImage frame, ReadImage(path));
    if (stack.pixels.empty()) stack = {.width = frame.width, .dpi = frame.dpi};
    if (stripe_height == 0) stripe_height = frame.height;
    if (frame.width != stack.width || frame.height != stripe_height) {
      return Invalid(path, "the frame is ", frame.width, " x ", frame.height,
                     ", where the sweep's stripes are ", stack.width, " x ", stripe_height);
    }
    stack.height += frame.height;
    stack.pixels.append_range(frame.pixels);
    if (stack.pixels.size() > kMaxSweepBytes) {
      return Invalid(folder, "the sweep is too large: over ", kMaxSweepBytes, " pixels");
    }
  }
  return stack;
}

}  // namespace

bool IsNamedAsSweep(const fs::path& path) {
  // Spares most images the decoding.
  const std::string stem = absl::AsciiStrToLower(path.stem().string());
  if (!IsImageName(path) ||
      !stem.substr(0, stem.find_last_not_of("0123456789") + 1).ends_with('x')) {
    return false;
  }
  const absl::StatusOr<GreyImage> image = ReadImage(path);
  const int stripe_height = image.ok() ? StripeHeightInName(path, image->width) : 0;
  return stripe_height > 0 && stripe_height < image->height;
}

absl::StatusOr<Sweep> ReadSweep(const fs::path& path, const SweepFileOptions& options) {
  int stripe_height = options.stripe_height;
  std::error_code ignored;  // ReadImage reports it.
  WHORL_ASSIGN_OR_RETURN(const GreyImage stack, fs::is_directory(path, ignored)
                                                    ? StackFrames(path, stripe_height)
                                                    : ReadImage(path));
  if (stripe_height == 0) stripe_height = StripeHeightInName(path, stack.width);
  if (stripe_height == 0) {
    return Invalid(path, "the stripe height is not known; give it, or end the name as in -",
                   stack.width, "x8", path.extension().string());
  }
  // Editors write a screen's 72 or 96 dpi where they know no better.
  const int stated_dpi = stack.dpi >= kMinSweepDpi ? stack.dpi : kCoreDpi;
  absl::StatusOr<Sweep> sweep = Sweep::Create(
      {stack.width, stripe_height, options.dpi != 0 ? options.dpi : stated_dpi}, stack.pixels);
  if (!sweep.ok()) return Invalid(path, sweep.status().message());
  return sweep;
}

absl::StatusOr<fs::path> WriteSweep(const Sweep& sweep, const fs::path& stem) {
  const Sensor& sensor = sweep.sensor();
  fs::path path = absl::StrCat(stem.string(), "-", sensor.width, "x", sensor.stripe_height, ".png");
  WHORL_RETURN_IF_ERROR(WritePng({.width = sensor.width,
                                  .height = sweep.stripe_count() * sensor.stripe_height,
                                  .dpi = sensor.dpi,
                                  .pixels = {sweep.pixels().begin(), sweep.pixels().end()}},
                                 path));
  return path;
}

}  // namespace whorl
