#include "tools/fit_extractor/trial.h"

#include <algorithm>
#include <optional>
#include <string>

#include "core/evaluation/error_rates.h"
#include "core/formats/minutia_list.h"
#include "core/match/matcher.h"

namespace whorl::fit {
namespace {

constexpr float kVerificationScore = 40;

std::vector<Mates> AllMates(std::span<const Trial> trials) {
  std::vector<Mates> mates;
  for (const Trial& trial : trials) mates.append_range(trial.mates);
  return mates;
}

double FailedPercent(std::span<const Mates> mates) {
  return 100.0 * std::ranges::count(mates, true, &Mates::failed) /
         std::max<size_t>(mates.size(), 1);
}

template <typename Measure>
Curve Reject(std::string name, std::vector<Mates> mates, Measure measure) {
  std::ranges::stable_sort(mates, {}, measure);
  Curve curve{std::move(name)};
  for (int permille = 0; permille <= 250; permille += 5) {
    curve.points.push_back(
        {permille / 10.0, FailedPercent(std::span(mates).subspan(mates.size() * permille / 1000))});
  }
  return curve;
}

}  // namespace

Trial RunTrial(const extract::Rater& rater, std::span<const Impression> impressions) {
  std::vector<absl::StatusOr<Print>> prints;
  std::vector<Mates> singles;
  std::vector<Mates> mates;
  std::vector<float> genuine, impostor;
  for (size_t i = 0; i < impressions.size(); ++i) {
    const std::vector<RatedMinutia> minutiae = SelectMinutiae(rater, impressions[i].candidates);
    prints.push_back(ToPrint(minutiae));
    singles.push_back({extract::PrintQuality(minutiae), static_cast<int>(minutiae.size()), false});
    std::optional<Matcher> matcher;
    if (prints[i].ok()) matcher.emplace(prints[i]->view());
    for (size_t k = 0; k < i; ++k) {
      const float score = matcher && prints[k].ok() ? matcher->Compare(prints[k]->view()) : 0;
      if (impressions[i].finger != impressions[k].finger) {
        impostor.push_back(score);
        continue;
      }
      genuine.push_back(score);
      mates.push_back({std::min(singles[i].quality, singles[k].quality),
                       std::min(singles[i].minutiae, singles[k].minutiae),
                       score < kVerificationScore});
    }
  }
  const ErrorRates rates(genuine, impostor);
  return {rates.EqualErrorRate(), rates.AtFalseMatchRate(0.001).false_non_match_rate, mates};
}

Plot ErrorAgainstReject(std::span<const Trial> trials) {
  const std::vector<Mates> mates = AllMates(trials);
  return {"error_against_reject",
          "Error against reject",
          {"Pairs rejected (%)"},
          {"FNMR at a score of 40 (%)"},
          {Reject("by quality", mates, &Mates::quality),
           Reject("by minutia count", mates, &Mates::minutiae),
           Reject("ideal", mates, [](const Mates& pair) { return !pair.failed; })}};
}

ReportTable FailuresByQuality(std::span<const Trial> trials) {
  const std::vector<Mates> mates = AllMates(trials);
  ReportTable table{"quality",
                    "Failures by quality",
                    {{"least quality", "rejected (%)", "FNMR of the rest (%)"}}};
  for (int least = 0; least <= 50; least += 10) {
    std::vector<Mates> kept = mates;
    const size_t rejected =
        std::erase_if(kept, [&](const Mates& pair) { return pair.quality < least; });
    table.rows.push_back({std::to_string(least), Fixed(100.0 * rejected / mates.size(), 1),
                          Fixed(FailedPercent(kept))});
  }
  return table;
}

}  // namespace whorl::fit
