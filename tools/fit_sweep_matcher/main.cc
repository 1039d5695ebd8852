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
#include "core/sweep/ridges/paced_sweep.h"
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

SizedScale FitRidgeMatcher(std::span<const Comparison> comparisons, const SweepModel& model) {
  // True log odds gain 4.3 a unit. These are a sum of clues that depend on each other, and are
  // trusted less where no stranger was seen.
  constexpr float kSteepestSlope = 3;
  std::vector<Stranger> strangers;
  for (const Comparison& one : comparisons) {
    if (!one.is_mated) strangers.push_back({one.size, model.Weigh(one.Best(model))});
  }
  return FitSizedScale(strangers, kSteepestSlope);
}

// The paper's similarity is a mean, which strangers reach far more easily over a short path. So two
// probes in three are cut short.
absl::StatusOr<SizedScale> FitPaperMatcher(const SweepMatcher& matcher,
                                           std::span<const Study> studies) {
  Random random(1);
  std::vector<Stranger> strangers;
  for (const Study& study : studies) {
    if (study.is_held_out) continue;
    for (const Swipe& swipe : study.set.swipes) {
      const Swipe& other = study.set.DrawStranger(swipe, random);
      if (other.sweep.sensor() != swipe.sweep.sensor()) continue;
      WHORL_ASSIGN_OR_RETURN(const SweepReference reference, matcher.Prepare(other.sweep));
      for (const float share : {random.Uniform(0.2F, 0.3F), random.Uniform(0.3F, 0.7F), 1.0F}) {
        WHORL_ASSIGN_OR_RETURN(const Sweep part, PartOf(swipe.sweep, share, /*from=*/0));
        const absl::StatusOr<ridges::PacedSweep> paced = ridges::PaceSweep(part);
        if (!paced.ok()) continue;
        WHORL_ASSIGN_OR_RETURN(const auto probe, matcher.Probe(part, 0));
        WHORL_ASSIGN_OR_RETURN(const SweepMatch match, probe->Compare(reference.features));
        strangers.push_back(
            {std::min(paced->rows.ClearCells(), other.rows.ClearCells()), match.similarity});
      }
    }
  }
  return FitSizedScale(strangers, INFINITY);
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

std::string AsInitializer(const SizedScale& sized) {
  const auto append = [](std::string* text, const ScoreScale& one) {
    absl::StrAppendFormat(text, "{{%s}, %g}", absl::StrJoin(one.similarities, ", "),
                          one.tail_slope);
  };
  return absl::StrFormat("{{%s}, {{\n%s}}}", absl::StrJoin(sized.sizes, ", "),
                         absl::StrJoin(sized.scales, ",\n", append));
}

std::string AsInitializer(const SweepModel& model) {
  return absl::StrFormat(
      "// Written by tools/fit_sweep_matcher; docs/sweeps.md says from what.\n.weights = {\n%s},\n"
      ".ridge_matcher = %s,\n.correlation2d = %s,\n.correlation1d = %s,\n.dft = %s,\n",
      absl::StrJoin(model.weights, ",\n"), AsInitializer(model.ridge_matcher),
      AsInitializer(model.correlation2d), AsInitializer(model.correlation1d),
      AsInitializer(model.dft));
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
    if (!study.is_held_out) fitted.append_range(study.comparisons);
  }

  SweepModel model = {};
  model.weights = FitWeights(fitted);
  model.ridge_matcher = FitRidgeMatcher(fitted, model);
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
