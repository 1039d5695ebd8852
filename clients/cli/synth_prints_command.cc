#include <filesystem>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "clients/cli/command.h"
#include "clients/cli/files.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"
#include "core/formats/iso_minutiae.h"
#include "core/synth/minutia_synth.h"

namespace whorl::cli {
namespace {

std::string WriteList(const Print& print) {
  constexpr const char* kTypeNames[] = {"unknown", "ending", "bifurcation"};
  std::string text = "x,y,angle,type\n";
  for (const Minutia& minutia : print.Unpack()) {
    absl::StrAppendFormat(&text, "%g,%g,%.2f,%s\n", minutia.x + PackedMinutia::kCentre,
                          minutia.y + PackedMinutia::kCentre,
                          std::fmod(360 - Degrees(minutia.direction), 360),
                          kTypeNames[static_cast<int>(minutia.type)]);
  }
  return text;
}

class SynthPrintsCommand : public Command {
  Usage Describe() override {
    constexpr std::pair<double, double> kPositive = {1, 1e9};
    return {
        .name = "synth prints",
        .summary = "Write the minutiae of synthetic fingers",
        .details =
            "Files are named FINGER_IMPRESSION. A seed and a finger's number always give the same\n"
            "finger, and its impressions differ as real ones do.",
        .examples =
            {"whorl synth prints people/ --fingers 1000",
             "whorl synth prints probes/ --first-finger 42 --fingers 1 --first-impression 2",
             "whorl synth prints rolled/ --impressions 8 --rolled"},
        .flags = {{"DIR", &folder_, "Where to write", /*required=*/true},
                  {.names = "--fingers",
                   .target = &fingers_,
                   .help = "How many fingers",
                   .range = kPositive},
                  {.names = "--impressions",
                   .target = &impressions_,
                   .help = "How many impressions of each",
                   .range = kPositive},
                  {.names = "--first-finger",
                   .target = &first_finger_,
                   .help = "The first finger's number",
                   .range = kPositive},
                  {.names = "--first-impression",
                   .target = &first_impression_,
                   .help = "The first impression's number",
                   .range = kPositive},
                  {"--seed", &options_.seed, "Another seed gives other fingers"},
                  {"--rolled", &options_.rolled, "Rolled prints, of 100 to 150 minutiae"},
                  {.names = "--format",
                   .target = &format_,
                   .help = "ISO/IEC 19794-2:2005 records, or plain lists",
                   .choices = {"ist", "csv"}}}};
  }

  absl::StatusOr<Exit> Run() override {
    WHORL_RETURN_IF_ERROR(CreateFolder(folder_));
    WHORL_RETURN_IF_ERROR(WritePrints());
    std::cout << "Wrote " << Count(size_t{1} * fingers_ * impressions_, "print") << " to "
              << Printable(folder_) << ".\n";
    return Exit::kSuccess;
  }

  absl::Status WritePrints() const {
    ProgressBar progress(fingers_);
    for (int finger = first_finger_; finger < first_finger_ + fingers_; ++finger) {
      for (int i = first_impression_; i < first_impression_ + impressions_; ++i) {
        const Print print = SynthesizePrint(finger, i, options_);
        WHORL_RETURN_IF_ERROR(
            WriteFile(std::filesystem::path(folder_) / absl::StrCat(finger, "_", i, ".", format_),
                      format_ == "csv" ? WriteList(print) : WriteIsoMinutiae({.print = print})));
      }
      progress.Advance();
    }
    return absl::OkStatus();
  }

  std::string folder_;
  int fingers_ = 10;
  int impressions_ = 1;
  int first_finger_ = 1;
  int first_impression_ = 1;
  PrintSynthOptions options_;
  std::string format_ = "ist";
};

const Registration<SynthPrintsCommand> registration;

}  // namespace
}  // namespace whorl::cli
