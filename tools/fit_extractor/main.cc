// Fits the extractor's rater, and reports how it does on sensors that it was not fitted on.
//
//   fit_extractor OUTPUT_FOLDER SET_FOLDER...
//
// Each set is one sensor's images, named FINGER_IMPRESSION, with their resolution. It writes
// fitted_rater.inc for core/extract, and a gnuplot script of the error-against-reject curve.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/base/status_macros.h"
#include "core/evaluation/impression_files.h"
#include "tools/fit_extractor/training.h"
#include "tools/fit_extractor/trial.h"

namespace whorl::fit {
namespace {

using std::filesystem::path;

absl::StatusOr<std::vector<Impression>> ReadSet(const path& folder) {
  WHORL_ASSIGN_OR_RETURN(const std::vector<ImpressionFile> files, ListImpressions(folder));
  std::vector<Impression> impressions;
  for (const ImpressionFile& file : files) {
    WHORL_ASSIGN_OR_RETURN(GreyImage image, ReadImage(file.path));
    if (image.dpi == 0)
      return absl::InvalidArgumentError(file.path.string() + " states no resolution");
    WHORL_ASSIGN_OR_RETURN(image, Resize(image, image.width * kCoreDpi / image.dpi,
                                         image.height * kCoreDpi / image.dpi));
    impressions.push_back({file.finger, FindCandidates(extract::Ridges(image))});
  }
  return impressions;
}

std::string ToSource(const extract::Rater& rater) {
  const auto row = [](const extract::Rater::Hidden& values) {
    return "{" +
           absl::StrJoin(
               values, ", ",
               [](std::string* out, float value) { absl::StrAppendFormat(out, "%#.4gF", value); }) +
           "},\n";
  };
  std::string source = "// A Rater, as tools/fit_extractor wrote it.\n{{\n";
  for (const extract::Rater::Hidden& weights : rater.weights) source += row(weights);
  return source + "}},\n" + row(rater.output) + absl::StrFormat("%#.4gF\n", rater.bias);
}

absl::Status Write(const path& file, const std::string& text) {
  if (std::ofstream(file) << text << std::flush) return absl::OkStatus();
  return absl::UnavailableError("cannot write " + file.string());
}

absl::Status Run(const path& output, const std::vector<path>& folders) {
  std::vector<std::vector<Impression>> sets;
  std::vector<std::vector<Example>> examples;
  for (const path& folder : folders) {
    WHORL_ASSIGN_OR_RETURN(sets.emplace_back(), ReadSet(folder));
    if (examples.emplace_back(Label(sets.back())).empty()) {
      return absl::InvalidArgumentError(folder.string() +
                                        " has no impressions that match each other");
    }
  }
  const extract::Rater rater = TrainRater(examples);
  WHORL_RETURN_IF_ERROR(Write(output / "fitted_rater.inc", ToSource(rater)));

  std::cout
      << "All pairs, in percent: EER and FNMR at FMR 0.1%, fitted on all sets and on the others\n";
  std::vector<Trial> unseen;
  for (size_t i = 0; i < sets.size(); ++i) {
    std::vector<std::vector<Example>> others = examples;
    others.erase(others.begin() + static_cast<ptrdiff_t>(i));
    std::cout << absl::StrFormat("%-16s", folders[i].filename().string());
    for (const Trial& trial :
         {RunTrial(rater, sets[i]), unseen.emplace_back(RunTrial(TrainRater(others), sets[i]))}) {
      std::cout << absl::StrFormat("%9.2f%7.2f", 100 * trial.equal_error_rate,
                                   100 * trial.false_non_match_rate);
    }
    std::cout << '\n' << std::flush;
  }
  std::cout << '\n' << ToCsv(FailuresByQuality(unseen));
  return Write(output / "error_against_reject.gp", ToGnuplot(ErrorAgainstReject(unseen)));
}

}  // namespace
}  // namespace whorl::fit

int main(int argc, char** argv) {
  if (argc < 4) {
    std::cerr << "usage: fit_extractor OUTPUT_FOLDER SET_FOLDER SET_FOLDER...\n";
    return 2;
  }
  const absl::Status status = whorl::fit::Run(argv[1], {argv + 2, argv + argc});
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
