// Fits the weights and the score scales of the sweep matchers to sets of touch images, and prints
// core/sweep/fitted_model.inc. How the fit holds on each set goes to standard error.

#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "core/evaluation/error_rates.h"
#include "core/sweep/paper_matchers.h"
#include "core/sweep/ridges/overlay_search.h"
#include "tools/fit_sweep_matcher/fitting.h"
#include "tools/fit_sweep_matcher/swipes.h"

namespace whorl::fit {
namespace {

struct Study {
  SwipeSet set;
  bool is_held_out = false;
  std::vector<Comparison> comparisons = {};
};

// Compares every sweep with a few mates and some strangers.
std::vector<Comparison> CompareSwipes(const SwipeSet& set) {
  constexpr size_t kMates = 2;
  constexpr size_t kEach = kMates + 30;
  std::vector<Comparison> comparisons(set.swipes.size() * kEach);
  WorkerPool::Shared().ParallelFor(set.swipes.size(), [&](size_t index) {
    Random random(index);
    const Swipe& probe = set.swipes[index];
    const ridges::OverlaySearch search(probe.rows, kMaxSweepRotationDegrees);
    for (size_t i = 0; i < kEach; ++i) {
      const Swipe* mate = i < kMates ? set.DrawMate(probe, random) : nullptr;
      const Swipe& reference = mate != nullptr ? *mate : set.DrawStranger(probe, random);
      Comparison& comparison = comparisons[index * kEach + i];
      comparison.is_mated = mate != nullptr;
      comparison.size = std::min(probe.rows.ClearCells(), reference.rows.ClearCells());
      for (const ridges::Overlay& overlay : search.Find(reference.rows)) {
        comparison.overlays.push_back(overlay.evidence);
      }
    }
  });
  return comparisons;
}

absl::StatusOr<ScoreScale> FitPaperMatcher(const SweepMatcher& matcher,
                                           std::span<const Study> studies) {
  constexpr int kStrangers = 3;
  Random random(1);
  std::vector<float> similarities;
  for (const Study& study : studies) {
    if (study.is_held_out) continue;
    for (const Swipe& swipe : study.set.swipes) {
      WHORL_ASSIGN_OR_RETURN(const auto probe, matcher.Probe(swipe.sweep, 0));
      for (int i = 0; i < kStrangers; ++i) {
        const Sweep& stranger = study.set.DrawStranger(swipe, random).sweep;
        if (stranger.sensor() != swipe.sweep.sensor()) continue;
        WHORL_ASSIGN_OR_RETURN(const SweepReference reference, matcher.Prepare(stranger));
        WHORL_ASSIGN_OR_RETURN(const SweepMatch match, probe->Compare(reference.features));
        similarities.push_back(match.similarity);
      }
    }
  }
  return FitScale(similarities, INFINITY);
}

void ReportFit(const Study& study, const SweepModel& model) {
  std::vector<float> mates;
  std::vector<float> strangers;
  for (const Comparison& one : study.comparisons) {
    (one.is_mated ? mates : strangers)
        .push_back(model.ridge_matcher.Score(model.Weigh(one.Best(model)), one.size));
  }
  const ErrorRates rates(mates, strangers);
  std::cerr << absl::StrFormat(
      "%-14s %-8s EER %.2f%%; of %d strangers %.2f%% reach 20, %.3f%% 30, the best %.0f; "
      "%.1f%% of mates miss 40, %.1f%% 80\n",
      study.set.name, study.is_held_out ? "held out" : "fitted", 100 * rates.EqualErrorRate(),
      rates.impostor().size(), 100 * rates.At(20).false_match_rate,
      100 * rates.At(30).false_match_rate, rates.impostor().back(),
      100 * rates.At(40).false_non_match_rate, 100 * rates.At(80).false_non_match_rate);
}

std::string AsInitializer(const SweepModel& model) {
  const auto scale = [](const ScoreScale& one) {
    return absl::StrFormat("{{%s}, %g}", absl::StrJoin(one.similarities, ", "), one.tail_slope);
  };
  const SizedScale& sized = model.ridge_matcher;
  return absl::StrFormat(
      "// Written by tools/fit_sweep_matcher; docs/sweeps.md says from what.\n.weights = {\n%s},\n"
      ".ridge_matcher = {{%s}, {{\n%s,\n%s,\n%s}}},\n"
      ".correlation2d = %s,\n.correlation1d = %s,\n.dft = %s,\n",
      absl::StrJoin(model.weights, ",\n"), absl::StrJoin(sized.sizes, ", "), scale(sized.scales[0]),
      scale(sized.scales[1]), scale(sized.scales[2]), scale(model.correlation2d),
      scale(model.correlation1d), scale(model.dft));
}

absl::Status Run(std::span<char*> arguments) {
  if (arguments.empty()) {
    return absl::InvalidArgumentError(
        "usage: fit_sweep_matcher IMAGE_DIR... [--hold-out IMAGE_DIR...]");
  }
  Random random(1);
  std::vector<Study> studies = {{SwipeSet::Synthetic(random)}};
  bool is_held_out = false;
  for (const std::string_view argument : arguments) {
    if (argument == "--hold-out") {
      is_held_out = true;
      continue;
    }
    WHORL_ASSIGN_OR_RETURN(SwipeSet set, SwipeSet::FromFolder(argument, random));
    studies.push_back({std::move(set), is_held_out});
  }
  std::vector<Comparison> fitted;
  for (Study& study : studies) {
    study.comparisons = CompareSwipes(study.set);
    if (!study.is_held_out)
      fitted.insert(fitted.end(), study.comparisons.begin(), study.comparisons.end());
  }

  SweepModel model = {};
  model.weights = FitWeights(fitted);
  model.ridge_matcher = FitSizedScale(fitted, model);
  for (const Study& study : studies) ReportFit(study, model);
  WHORL_ASSIGN_OR_RETURN(model.correlation2d, FitPaperMatcher(Correlation2dMatcher(), studies));
  WHORL_ASSIGN_OR_RETURN(model.correlation1d, FitPaperMatcher(Correlation1dMatcher(), studies));
  WHORL_ASSIGN_OR_RETURN(model.dft, FitPaperMatcher(DftMatcher(), studies));
  std::cout << AsInitializer(model);
  return absl::OkStatus();
}

}  // namespace
}  // namespace whorl::fit

int main(int argc, char** argv) {
  const absl::Status status = whorl::fit::Run({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 2;
}
