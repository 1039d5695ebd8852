#include <filesystem>

#include "clients/cli/command.h"
#include "clients/cli/files.h"
#include "clients/cli/report_output.h"
#include "clients/cli/synth_batch.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"
#include "core/evaluation/impression_files.h"
#include "core/evaluation/sweep_study.h"
#include "core/evaluation/two_stage.h"
#include "core/image/sweep_file.h"

namespace whorl::cli {
namespace {

class EvaluateSweepsCommand : public Command {
  Usage Describe() override {
    for (const SweepMatcher* matcher : SweepMatcher::All()) matchers_.emplace_back(matcher->name());
    matchers_.emplace_back(TwoStageMatcher().name());
    std::vector<Flag> flags = {
        {"DIR", &folder_, "Touch images or sweeps, named FINGER_IMPRESSION"},
        {"-o,--output", &output_, "A folder for CSV files and plots"},
        {.names = "--matchers",
         .target = &matchers_,
         .help = "What to measure",
         .choices = matchers_},
        {.names = "--fingers",
         .target = &fingers_,
         .help = "How many synthetic fingers, without DIR",
         .range = std::pair(2, 10'000)},
        {.names = "--impressions",
         .target = &impressions_,
         .help = "How many of each finger to use; all in DIR, or 5",
         .range = std::pair(2, 1000)},
        {.names = "--impostors",
         .target = &study_.impostors,
         .help = "Other fingers to compare each probe with",
         .range = std::pair(1, 1e9)},
        {"--speed", &study_.swipe.speed_cm_per_s,
         "Centimetres a second, where speed is not varied"},
        {"--speeds", &study_.speeds_cm_per_s, "The probes' speeds"},
        {"--reference-speeds", &study_.reference_speeds_cm_per_s, "The references' speeds"},
        {"--rotations", &study_.rotations_degrees, "Degrees to turn the probes by"},
        {"--seed", &study_.swipe.seed, "Another seed gives other fingers and swipes"}};
    AddSensorFlags(study_.swipe, flags);
    return {.name = "evaluate sweeps",
            .summary = "Measure the sweep matchers over threshold, speed and rotation",
            .details =
                "Touch images, or synthetic fingers, are cut into sweeps as the flags say. Files\n"
                "that are named as sweeps, such as 101_1-256x8.png, are compared as they are.\n"
                "Each finger's first impression is its reference. No server is needed.",
            .examples = {"whorl evaluate sweeps -o figures/",
                         "whorl evaluate sweeps scans/ --matchers default --speeds 5,15,25"},
            .flags = flags};
  }

  absl::StatusOr<Exit> Run() override {
    for (const std::string& name : matchers_) {
      WHORL_ASSIGN_OR_RETURN(const SweepMatcher* matcher, name == TwoStageMatcher().name()
                                                              ? &TwoStageMatcher()
                                                              : SweepMatcher::Named(name));
      study_.matchers.push_back(matcher);
    }
    if (!output_.empty()) WHORL_RETURN_IF_ERROR(CreateFolder(output_));
    WHORL_ASSIGN_OR_RETURN(const Report report, Study());
    PrintReport(report);
    if (!output_.empty()) WHORL_RETURN_IF_ERROR(SaveReport(report, output_));
    return Exit::kSuccess;
  }

  absl::StatusOr<Report> Study() {
    if (folder_.empty()) return StudyWithProgress(SyntheticImages());
    WHORL_ASSIGN_OR_RETURN(const std::vector<ImpressionFile> files, ListImpressions(folder_));
    if (std::ranges::any_of(files, IsNamedAsSweep, &ImpressionFile::path)) {
      WHORL_ASSIGN_OR_RETURN(const auto sweeps,
                             Read<Sweep>(files, [](const auto& path) { return ReadSweep(path); }));
      return StudySweeps(sweeps, study_);
    }
    WHORL_ASSIGN_OR_RETURN(const auto images, Read<GreyImage>(files, ReadCuttableImage));
    return StudyWithProgress(images);
  }

  absl::StatusOr<Report> StudyWithProgress(const Fingers<GreyImage>& images) const {
    ProgressBar progress(study_.TrialCount());
    SweepStudyOptions options = study_;
    options.on_trial = [&] { progress.Advance(); };
    return StudyImages(images, options);
  }

  // As in the paper, the fingers are not turned unless the study turns them.
  Fingers<GreyImage> SyntheticImages() const {
    constexpr ImpressionOptions kGuided = {
        .max_shift_px = 10, .max_rotation_degrees = 0, .distortion = 0.15F};
    Fingers<GreyImage> images(fingers_);
    for (int number = 1; number <= fingers_; ++number) {
      const SyntheticFinger finger(number, study_.swipe.seed);
      for (int i = 1; i <= static_cast<int>(impressions_.value_or(5)); ++i) {
        images[number - 1].push_back(finger.Impression(i, kGuided));
      }
    }
    return images;
  }

  // Finds a blank image while its path is at hand.
  static absl::StatusOr<GreyImage> ReadCuttableImage(const std::filesystem::path& path) {
    WHORL_ASSIGN_OR_RETURN(GreyImage image, ReadImage(path));
    const absl::Status cut = Decompose(image, {}).status();
    if (!cut.ok()) return About(path, cut);
    return image;
  }

  template <typename Impression, typename Reader>
  absl::StatusOr<Fingers<Impression>> Read(const std::vector<ImpressionFile>& files,
                                           Reader read) const {
    Fingers<Impression> fingers;
    for (size_t i = 0; i < files.size(); ++i) {
      if (i == 0 || files[i].finger != files[i - 1].finger) fingers.emplace_back();
      if (fingers.back().size() == impressions_) continue;
      WHORL_ASSIGN_OR_RETURN(Impression impression, read(files[i].path));
      fingers.back().push_back(std::move(impression));
    }
    return fingers;
  }

  std::string folder_;
  std::string output_;
  std::vector<std::string> matchers_;
  int fingers_ = 10;
  std::optional<uint64_t> impressions_;
  SweepStudyOptions study_;
};

const Registration<EvaluateSweepsCommand> registration;

}  // namespace
}  // namespace whorl::cli
