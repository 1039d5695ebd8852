#include "clients/cli/samples.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "clients/cli/files.h"
#include "clients/input/minutia_text.h"
#include "core/base/status_macros.h"
#include "core/image/grey_image.h"
#include "core/image/sweep_file.h"

namespace whorl::cli {
namespace {

// In the order of ISO's codes.
constexpr std::array<const char*, 11> kPositionNames = {
    "unknown",    "right-thumb", "right-index", "right-middle", "right-ring", "right-little",
    "left-thumb", "left-index",  "left-middle", "left-ring",    "left-little"};

// What the server keeps for one subject.
constexpr size_t kMaxFileBytes = size_t{48} << 20;
constexpr size_t kMaxListBytes = size_t{1} << 20;

}  // namespace

void SampleReader::AddFlags(std::vector<Flag>& flags) {
  flags.push_back({.names = "--position",
                   .target = &position_,
                   .help = "Which finger this is, unless the file says so",
                   .choices = {kPositionNames.begin() + 1, kPositionNames.end()}});
  flags.push_back({.names = "--dpi",
                   .target = &dpi_,
                   .help = "The resolution of minutiae lists (500) and of sweeps",
                   .range = {{1, 100'000}}});
  flags.push_back({.names = "--stripe-height",
                   .target = &stripe_height_,
                   .help = "Lines in a stripe, unless the image's name ends as in -256x8.png",
                   .range = {{1, 100'000}}});
}

absl::StatusOr<Samples> SampleReader::Read(const std::vector<std::string>& paths) const {
  Samples samples;
  for (const std::string& path : paths) {
    v1::Sample& sample = *samples.Add();
    if (!position_.empty()) {
      const auto code = std::ranges::find(kPositionNames, position_) - kPositionNames.begin();
      sample.set_position(static_cast<v1::FingerPosition>(code));
    }
    WHORL_RETURN_IF_ERROR(ReadContent(path, sample));
  }
  return samples;
}

absl::Status SampleReader::ReadContent(const std::string& path, v1::Sample& sample) const {
  const std::filesystem::path file = path;
  const std::string extension = absl::AsciiStrToLower(file.extension().string());
  std::error_code ignored;  // Reading reports it.
  if (IsImageName(file) || std::filesystem::is_directory(file, ignored)) {
    WHORL_ASSIGN_OR_RETURN(const Sweep sweep, ReadSweep(file, {stripe_height_, dpi_}));
    *sample.mutable_sweep() = ToMessage(sweep);
  } else if (extension == ".csv" || extension == ".tsv" || extension == ".txt") {
    WHORL_ASSIGN_OR_RETURN(const std::string text, ReadFile(file, kMaxListBytes));
    absl::StatusOr<v1::MinutiaList> list = ParseMinutiaText(text);
    if (!list.ok()) return About(file, list.status());
    list->set_dpi(dpi_);
    *sample.mutable_minutiae() = *std::move(list);
  } else {
    WHORL_ASSIGN_OR_RETURN(*sample.mutable_file(), ReadFile(file, kMaxFileBytes));
  }
  return absl::OkStatus();
}

v1::Sweep ToMessage(const Sweep& sweep) {
  v1::Sweep message;
  message.set_width(sweep.sensor().width);
  message.set_stripe_height(sweep.sensor().stripe_height);
  message.set_dpi(sweep.sensor().dpi);
  message.set_pixels(sweep.pixels().data(), sweep.pixels().size());
  return message;
}

absl::Status NameFiles(const absl::Status& error, const std::vector<std::string>& paths) {
  auto [place, cause] = std::pair<absl::string_view, absl::string_view>(
      absl::StrSplit(error.message(), absl::MaxSplits(": ", 1)));
  size_t number = 0;
  const bool names_sample = absl::ConsumePrefix(&place, "sample ") &&
                            absl::SimpleAtoi(place, &number) && number - 1 < paths.size();
  return names_sample ? About(paths[number - 1], {error.code(), cause}) : error;
}

std::string PositionName(v1::FingerPosition position) {
  return kPositionNames[static_cast<size_t>(position) < kPositionNames.size() ? position : 0];
}

}  // namespace whorl::cli
