#include "absl/strings/str_cat.h"
#include "clients/cli/command.h"
#include "clients/cli/files.h"
#include "clients/cli/report_output.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"
#include "core/evaluation/print_study.h"
#include "core/index/codebook.h"
#include "core/synth/minutia_synth.h"

namespace whorl::cli {
namespace {

// The built-in codebook suits its own radius only, so any other gets one that is made the same way.
absl::StatusOr<std::string> CodebookFor(float radius_px) {
  if (radius_px == IndexOptions().disk_radius_px) return "";
  std::vector<Print> prints;
  for (int finger = 1; finger <= 1000; ++finger) {
    prints.push_back(SynthesizePrint(finger, 1, {.seed = 2015}));
  }
  return TrainCodebook(prints, {.disk_radius_px = radius_px});
}

class EvaluateCommand : public Command {
  Usage Describe() override {
    return {
        .name = "evaluate",
        .summary = "Measure accuracy and speed on your own prints",
        .details =
            "One impression of each finger is enrolled and the others are searched for. An\n"
            "unusable file is listed and counts as a miss. No server is needed.",
        .examples = {"whorl evaluate scans/ -o figures/",
                     "whorl evaluate scans/ --strangers 100000",
                     "whorl evaluate scans/ --index triplet disk mcc --disk-radius 120,300"},
        .flags = {
            {"DIR", &folder_, "Templates or images, named FINGER_IMPRESSION"},
            {"-o,--output", &output_, "A folder for CSV files and plots"},
            {.names = "--index",
             .target = &index_names_,
             .help = "The indexes to measure",
             .choices = {kIndexNames.begin(), kIndexNames.end()}},
            {.names = "--enrolled",
             .target = &enrolled_,
             .help = "The impression to enrol; by default each finger's first",
             .range = std::pair(0, 1e9)},
            {.names = "--strangers",
             .target = &study_.strangers,
             .help = "Synthetic fingers to enrol too",
             .range = std::pair(0, 2e7)},
            {"--rolled", &study_.stranger_options.rolled, "Make the strangers of rolled size"},
            {"--seed", &study_.stranger_options.seed, "Another seed gives other strangers"},
            {.names = "--effort",
             .target = &study_.search.effort,
             .help = "More finds more, and takes longer",
             .range = std::pair(kMinEffort, kMaxEffort)},
            {.names = "--max-rotation",
             .target = &study_.search.max_rotation_degrees,
             .help = "Degrees either way",
             .range = std::pair(0, 180)},
            {"--disk-radius", &disk_radii_px_, "In pixels; the disk index is measured with each"},
            {"--codebook", &codebook_file_, "From `whorl train`, for the disk index"},
            {"--dpi", &sample_options_.dpi, "The resolution, in place of what the files say"},
            {.names = "--xyt",
             .target = &xyt_convention_,
             .help = "How .xyt files were written: by mindtct, or by mindtct -m1",
             .choices = {"nbis", "m1"}}}};
  }

  absl::StatusOr<Exit> Run() override {
    if (folder_.empty()) {
      return absl::InvalidArgumentError("name a folder of prints, or see `whorl evaluate --help`");
    }
    if (enrolled_) study_.enrolled_impression = static_cast<int>(*enrolled_);
    if (!xyt_convention_.empty()) {
      sample_options_.xyt_convention =
          xyt_convention_ == "m1" ? XytConvention::kM1 : XytConvention::kNbis;
    }
    WHORL_RETURN_IF_ERROR(ChooseIndexes());
    WHORL_ASSIGN_OR_RETURN(const auto prints, ReadPrintSet(folder_, sample_options_));
    for (const LabelledPrint& one : prints) {
      if (!one.print.ok()) Complain(std::string(one.print.status().message()));
    }
    if (!output_.empty()) WHORL_RETURN_IF_ERROR(CreateFolder(output_));

    const size_t probes = prints.size() - (prints.back().finger + 1);
    ProgressBar progress(probes * study_.passes());
    study_.on_probe = [&] { progress.Advance(); };
    WHORL_ASSIGN_OR_RETURN(const Report report, StudyPrints(prints, study_));
    progress.Erase();
    PrintReport(report);
    if (!output_.empty()) WHORL_RETURN_IF_ERROR(SaveReport(report, output_));
    return Exit::kSuccess;
  }

  absl::Status ChooseIndexes() {
    IndexOptions options;
    if (!codebook_file_.empty()) {
      WHORL_ASSIGN_OR_RETURN(options.codebook, ReadFile(codebook_file_));
    }
    for (const std::string& name : index_names_) {
      options.name = name;
      if (name != "disk") {
        study_.indexes.push_back({name, options});
        continue;
      }
      for (const double radius : disk_radii_px_) {
        options.disk_radius_px = static_cast<float>(radius);
        if (codebook_file_.empty()) {
          WHORL_ASSIGN_OR_RETURN(options.codebook, CodebookFor(options.disk_radius_px));
        }
        study_.indexes.push_back({absl::StrCat("disk R=", radius), options});
      }
    }
    return absl::OkStatus();
  }

  std::string folder_, output_, codebook_file_, xyt_convention_;
  std::vector<std::string> index_names_ = {IndexOptions().name};
  std::vector<double> disk_radii_px_ = {IndexOptions().disk_radius_px};
  std::optional<uint64_t> enrolled_;
  SampleOptions sample_options_;
  PrintStudy study_;
};

const Registration<EvaluateCommand> registration;

}  // namespace
}  // namespace whorl::cli
