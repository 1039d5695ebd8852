#include "clients/cli/samples.h"

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "clients/cli/files.h"
#include "clients/cli/record_flags.h"
#include "clients/cli/terminal.h"
#include "clients/input/minutia_text.h"
#include "core/base/status_macros.h"
#include "core/image/grey_image.h"
#include "core/image/sweep_file.h"

namespace whorl::cli {
namespace {

// What the server keeps for one subject.
constexpr size_t kMaxFileBytes = size_t{56} << 20;
constexpr size_t kMaxListBytes = size_t{1} << 20;

std::string WithPath(const std::string& message, const std::vector<std::string>& paths) {
  const auto [index, cause] = SplitSampleNumber(message);
  return index && *index < paths.size() ? absl::StrCat(paths[*index], ": ", cause) : message;
}

}  // namespace

void SampleReader::AddFlags(std::vector<Flag>& flags) {
  flags.push_back({"--position", &positions_,
                   "Which finger it is, as right-index; or one for each file, with commas"});
  flags.push_back({.names = "--dpi",
                   .target = &dpi_,
                   .help = "The true resolution, in place of what the files say",
                   .range = {{1, 100'000}}});
  flags.push_back({.names = "--xyt",
                   .target = &xyt_convention_,
                   .help = "How .xyt files were written: by mindtct, or by mindtct -m1",
                   .choices = {"nbis", "m1"}});
  flags.push_back({.names = "--raw-width",
                   .target = &raw_width_,
                   .help = "Pixels in a line of .raw and .gray files, which are 8-bit grey",
                   .range = {{1, 100'000}}});
  flags.push_back({.names = "--stripe-height",
                   .target = &stripe_height_,
                   .help = "Images are sweeps with stripes of so many lines, as is NAME-256x8.png",
                   .range = {{1, 100'000}}});
}

absl::Status SampleReader::CheckFlags() const {
  for (const std::string& position : SplitList(positions_)) {
    WHORL_RETURN_IF_ERROR(ParsePosition(position).status());
  }
  return absl::OkStatus();
}

absl::StatusOr<Samples> SampleReader::Read(const std::vector<std::string>& paths) const {
  const std::vector<std::string> positions = SplitList(positions_);
  if (positions.size() > 1 && positions.size() != paths.size()) {
    return absl::InvalidArgumentError(absl::StrCat("--position names ", positions.size(),
                                                   " fingers for ", Count(paths.size(), "file")));
  }
  Samples samples;
  for (size_t i = 0; i < paths.size(); ++i) {
    v1::Sample& sample = *samples.Add();
    if (!positions.empty()) {
      WHORL_ASSIGN_OR_RETURN(const auto position, ParsePosition(positions[i % positions.size()]));
      sample.set_position(position);
    }
    WHORL_RETURN_IF_ERROR(ReadContent(paths[i], sample));
  }
  return samples;
}

absl::StatusOr<v1::Sample> SampleReader::Read(const std::string& path, v1::FingerPosition position,
                                              int dpi) const {
  SampleReader own = *this;
  if (dpi > 0) own.dpi_ = dpi;
  WHORL_ASSIGN_OR_RETURN(Samples samples, own.Read({path}));
  if (position != v1::FINGER_POSITION_UNSPECIFIED) samples[0].set_position(position);
  return std::move(samples[0]);
}

absl::Status SampleReader::ReadContent(const std::string& path, v1::Sample& sample) const {
  const std::filesystem::path file = path;
  const std::string extension = absl::AsciiStrToLower(file.extension().string());
  std::error_code ignored;  // Reading reports it.
  const bool is_stacked = stripe_height_ > 0 ? IsImageName(file) : IsNamedAsSweep(file);
  if (is_stacked || std::filesystem::is_directory(file, ignored)) {
    WHORL_ASSIGN_OR_RETURN(const Sweep sweep, ReadSweep(file, {stripe_height_, dpi_}));
    *sample.mutable_sweep() = ToMessage(sweep);
  } else if (extension == ".csv" || extension == ".tsv" ||
             (extension == ".txt" && xyt_convention_.empty())) {
    WHORL_ASSIGN_OR_RETURN(const std::string text, ReadFile(file, kMaxListBytes));
    absl::StatusOr<v1::MinutiaList> list = ParseMinutiaText(text);
    if (!list.ok()) return About(file, list.status());
    list->set_dpi(dpi_);
    *sample.mutable_minutiae() = *std::move(list);
  } else if (extension == ".raw" || extension == ".gray" || extension == ".grey") {
    WHORL_ASSIGN_OR_RETURN(std::string pixels, ReadFile(file, kMaxFileBytes));
    return About(file, SetPixels(std::move(pixels), sample));
  } else {
    if (extension == ".xyt" && xyt_convention_.empty()) {
      return About(file,
                   absl::InvalidArgumentError(
                       "say how it was written: --xyt nbis (mindtct) or --xyt m1 (mindtct -m1)"));
    }
    WHORL_ASSIGN_OR_RETURN(*sample.mutable_file(), ReadFile(file, kMaxFileBytes));
    sample.set_dpi(dpi_);
    if (xyt_convention_ == "nbis") sample.set_xyt_convention(v1::XYT_CONVENTION_NBIS);
    if (xyt_convention_ == "m1") sample.set_xyt_convention(v1::XYT_CONVENTION_M1);
  }
  return absl::OkStatus();
}

absl::Status SampleReader::SetPixels(std::string pixels, v1::Sample& sample) const {
  if (raw_width_ == 0) return absl::InvalidArgumentError("bare pixels need --raw-width");
  if (stripe_height_ > 0) {
    const Sensor sensor = {raw_width_, stripe_height_, dpi_ > 0 ? dpi_ : Sensor().dpi};
    WHORL_ASSIGN_OR_RETURN(const Sweep sweep, Sweep::Create(sensor, pixels));
    *sample.mutable_sweep() = ToMessage(sweep);
    return absl::OkStatus();
  }
  if (pixels.size() % raw_width_ != 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("its ", pixels.size(), " bytes are no whole lines of ", raw_width_));
  }
  sample.set_dpi(dpi_);
  sample.mutable_image()->set_width(raw_width_);
  sample.mutable_image()->set_height(pixels.size() / raw_width_);
  sample.mutable_image()->set_pixels(std::move(pixels));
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

// The server starts what it says of one sample with "sample N: ".
std::pair<std::optional<size_t>, std::string> SplitSampleNumber(const std::string& message) {
  auto [place, cause] = std::pair<absl::string_view, absl::string_view>(
      absl::StrSplit(message, absl::MaxSplits(": ", 1)));
  size_t number = 0;
  if (absl::ConsumePrefix(&place, "sample ") && absl::SimpleAtoi(place, &number)) {
    return {number - 1, std::string(cause)};
  }
  return {std::nullopt, message};
}

absl::Status NameFiles(const absl::Status& error, const std::vector<std::string>& paths) {
  return {error.code(), WithPath(std::string(error.message()), paths)};
}

std::vector<std::string> ShowNotices(const Notices& notices,
                                     const std::vector<std::string>& paths) {
  std::vector<std::string> shown;
  for (const std::string& notice : notices) Complain(shown.emplace_back(WithPath(notice, paths)));
  return shown;
}

std::string DescribeFinger(const v1::Finger& finger) {
  std::string text = PositionName(finger.position());
  if (finger.position() == v1::FINGER_POSITION_UNSPECIFIED) text += " finger";
  if (finger.stripe_count() > 0) {
    absl::StrAppend(&text, ", a sweep of ", Count(finger.stripe_count(), "stripe"));
  } else {
    absl::StrAppend(&text, ", ", finger.minutia_count(), " minutiae");
  }
  if (finger.has_quality()) absl::StrAppend(&text, ", quality ", finger.quality());
  if (finger.dpi() > 0) absl::StrAppend(&text, ", ", finger.dpi(), " dpi");
  if (finger.dpi_source() == v1::DPI_SOURCE_RIDGE_SPACING) text += " by its ridges";
  return text;
}

void ShowFingers(const Fingers& fingers, const std::vector<std::string>& paths) {
  for (const v1::Finger& finger : fingers) {
    if (finger.sample_index() >= paths.size()) continue;
    std::cerr << Printable(paths[finger.sample_index()]) << ": " << DescribeFinger(finger) << '\n';
  }
}

}  // namespace whorl::cli
