#include "core/evaluation/sweep_study.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <limits>
#include <string>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "core/evaluation/error_rates.h"
#include "core/search/scores.h"
#include "core/search/search_options.h"

namespace whorl {
namespace {

constexpr float kRefused = std::numeric_limits<float>::lowest();

double ThreadMilliseconds() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e3 * now.tv_sec + 1e-6 * now.tv_nsec;
}

// What one matcher made of some probes. Lists are [0] for impostors and [1] for mates.
struct Outcome {
  std::vector<float> similarities[2];
  std::vector<float> scores[2];
  int refused = 0;
  double preparing_ms = 0;
  double comparing_ms = 0;

  void Add(const Outcome& other) {
    for (const int i : {0, 1}) {
      similarities[i].insert(similarities[i].end(), other.similarities[i].begin(),
                             other.similarities[i].end());
      scores[i].insert(scores[i].end(), other.scores[i].begin(), other.scores[i].end());
    }
    refused += other.refused;
    preparing_ms += other.preparing_ms;
    comparing_ms += other.comparing_ms;
  }
  ErrorRates Rates() const { return {similarities[1], similarities[0]}; }
};

using References = std::vector<absl::StatusOr<SweepReference>>;

// The impostors are the fingers from `skip` places after the next one on, in a ring.
Outcome TryProbe(const SweepMatcher& matcher, const Sweep& sweep, const References& references,
                 size_t finger, size_t skip, size_t impostors) {
  Outcome outcome;
  const double start = ThreadMilliseconds();
  const auto probe = matcher.Probe(sweep, kMaxSweepRotationDegrees);
  outcome.preparing_ms = ThreadMilliseconds() - start;
  outcome.refused = probe.ok() ? 0 : 1;
  const size_t others = references.size() - 1;
  for (size_t i = 0; i <= std::min(impostors, others); ++i) {
    const auto& reference =
        references[i == 0 ? finger : (finger + 1 + (skip + i) % others) % references.size()];
    SweepMatch match = {0, kRefused, {}};
    if (probe.ok() && reference.ok())
      match = (*probe)->Compare(reference->features).value_or(match);
    outcome.similarities[i == 0 ? 1 : 0].push_back(match.similarity);
    outcome.scores[i == 0 ? 1 : 0].push_back(match.score);
  }
  outcome.comparing_ms = ThreadMilliseconds() - start - outcome.preparing_ms;
  return outcome;
}

Outcome RunTrial(const SweepMatcher& matcher, const Fingers<Sweep>& sweeps,
                 const SweepStudyOptions& options) {
  References references(sweeps.size());
  WorkerPool::Shared().ParallelFor(sweeps.size(), [&](size_t finger) {
    references[finger] = matcher.Prepare(sweeps[finger][0]);
  });
  std::vector<Outcome> outcomes(sweeps.size());
  WorkerPool::Shared().ParallelFor(sweeps.size(), [&](size_t finger) {
    outcomes[finger].refused = references[finger].ok() ? 0 : 1;
    for (size_t i = 1; i < sweeps[finger].size(); ++i) {
      outcomes[finger].Add(TryProbe(matcher, sweeps[finger][i], references, finger,
                                    i * options.impostors, options.impostors));
    }
  });
  Outcome all;
  for (const Outcome& outcome : outcomes) all.Add(outcome);
  options.on_trial();
  return all;
}

Plot ThresholdPlot(const std::string& matcher, const ErrorRates& rates) {
  Plot plot = {"threshold-" + matcher,
               "FAR and FRR: " + matcher,
               {"similarity threshold"},
               {"error, %"},
               {{"FAR"}, {"FRR"}}};
  float low = INFINITY;
  float high = kRefused;
  for (const std::span<const float> similarities : {rates.genuine(), rates.impostor()}) {
    const auto first = std::ranges::upper_bound(similarities, kRefused);
    if (first != similarities.end()) low = std::min(low, *first);
    high = std::max(high, similarities.back());
  }
  if (high == kRefused) return plot;
  constexpr int kSteps = 100;
  for (int step = 0; step <= kSteps; ++step) {
    const OperatingPoint point = rates.At(std::lerp(low, high, 1.0F * step / kSteps));
    plot.curves[0].points.push_back({point.threshold, 100 * point.false_match_rate});
    plot.curves[1].points.push_back({point.threshold, 100 * point.false_non_match_rate});
  }
  return plot;
}

// The curves' points as rows; they share their x.
ReportTable Tabulate(const Plot& plot) {
  ReportTable table = {plot.name + "-table",
                       absl::StrCat(plot.title, "; ", plot.y.label, " by ", plot.x.label),
                       {{""}}};
  for (const Curve::Point& point : plot.curves[0].points)
    table.rows[0].push_back(absl::StrCat(point.x));
  for (const Curve& curve : plot.curves) {
    table.rows.push_back({curve.name});
    for (const Curve::Point& point : curve.points) table.rows.back().push_back(Fixed(point.y, 1));
  }
  return table;
}

struct Condition {
  double reference_speed;
  double speed;
  double rotation_degrees = 0;  // Of the probes, to either side in turn.
};

absl::StatusOr<Fingers<Sweep>> Cut(const Fingers<GreyImage>& images, const SwipeOptions& base,
                                   const Condition& condition) {
  Fingers<Sweep> sweeps(images.size());
  std::vector<absl::Status> statuses(images.size());
  WorkerPool::Shared().ParallelFor(images.size(), [&](size_t finger) {
    for (int i = 0; i < std::ssize(images[finger]) && statuses[finger].ok(); ++i) {
      SwipeOptions swipe = base;
      swipe.seed = SwipeSeed(base.seed, finger, i);
      swipe.speed_cm_per_s = i == 0 ? condition.reference_speed : condition.speed;
      if (i > 0) swipe.rotation_degrees = (i % 2 == 0 ? -1 : 1) * condition.rotation_degrees;
      absl::StatusOr<Sweep> sweep = Decompose(images[finger][i], swipe);
      statuses[finger] = sweep.status();
      if (sweep.ok()) sweeps[finger].push_back(*std::move(sweep));
    }
  });
  for (const absl::Status& status : statuses) WHORL_RETURN_IF_ERROR(status);
  return sweeps;
}

// For each matcher, its EER at each of `xs`.
template <typename ConditionAt>
absl::StatusOr<std::vector<Curve>> Vary(const Fingers<GreyImage>& images,
                                        const SweepStudyOptions& options,
                                        const std::vector<double>& xs, ConditionAt condition_at) {
  std::vector<Curve> curves;
  for (const SweepMatcher* matcher : options.matchers)
    curves.push_back({std::string(matcher->name())});
  for (const double x : xs) {
    WHORL_ASSIGN_OR_RETURN(const Fingers<Sweep> sweeps,
                           Cut(images, options.swipe, condition_at(x)));
    for (size_t i = 0; i < curves.size(); ++i) {
      const Outcome outcome = RunTrial(*options.matchers[i], sweeps, options);
      curves[i].points.push_back({x, 100 * outcome.Rates().EqualErrorRate()});
    }
  }
  return curves;
}

}  // namespace

size_t SweepStudyOptions::TrialCount() const {
  return matchers.size() *
         (1 + speeds_cm_per_s.size() * reference_speeds_cm_per_s.size() + rotations_degrees.size());
}

absl::StatusOr<Report> StudySweeps(const Fingers<Sweep>& sweeps, const SweepStudyOptions& options) {
  const auto size = [](const std::vector<Sweep>& finger) { return finger.size(); };
  if (sweeps.size() < 2 || std::ranges::contains(sweeps, 0, size) ||
      std::ranges::count(sweeps, 1, size) == std::ssize(sweeps)) {
    return absl::InvalidArgumentError(
        "an evaluation needs two fingers, and two impressions of one");
  }
  Report report;
  ReportTable summary = {"matchers",
                         "",
                         {{"matcher", "EER %", "FRR % at FAR 0.1%", "FRR % at default",
                           "FAR % at default", "refused", "prepare ms", "compare ms"}}};
  for (const SweepMatcher* matcher : options.matchers) {
    const Outcome outcome = RunTrial(*matcher, sweeps, options);
    const ErrorRates rates = outcome.Rates();
    const OperatingPoint at_default =
        ErrorRates(outcome.scores[1], outcome.scores[0]).At(ScoreOfRate(kDefaultFalseMatchRate));
    const size_t probes = rates.genuine().size();
    const std::string name(matcher->name());
    summary.title =
        absl::StrCat(probes, " mated and ", rates.impostor().size(), " other comparisons");
    summary.rows.push_back({name, Fixed(100 * rates.EqualErrorRate()),
                            Fixed(100 * rates.AtFalseMatchRate(1e-3).false_non_match_rate),
                            Fixed(100 * at_default.false_non_match_rate),
                            Fixed(100 * at_default.false_match_rate), absl::StrCat(outcome.refused),
                            Fixed(outcome.preparing_ms / probes),
                            Fixed(outcome.comparing_ms / (probes + rates.impostor().size()))});
    report.plots.push_back(ThresholdPlot(name, rates));
  }
  report.tables.push_back(summary);
  return report;
}

absl::StatusOr<Report> StudyImages(const Fingers<GreyImage>& images,
                                   const SweepStudyOptions& options) {
  const double usual = options.swipe.speed_cm_per_s;
  WHORL_ASSIGN_OR_RETURN(const Fingers<Sweep> sweeps, Cut(images, options.swipe, {usual, usual}));
  WHORL_ASSIGN_OR_RETURN(Report report, StudySweeps(sweeps, options));
  absl::StrAppend(&report.tables[0].title, " at ", usual, " cm/s");
  const auto add = [&](const Plot& plot) {
    if (plot.curves.empty() || plot.curves[0].points.empty()) return;
    report.tables.push_back(Tabulate(plot));
    report.plots.push_back(plot);
  };

  const Axis speed_axis = {"probe speed, cm/s"};
  const Axis eer_axis = {"EER, %"};
  std::vector<Plot> by_matcher;
  for (const SweepMatcher* matcher : options.matchers) {
    const std::string name(matcher->name());
    by_matcher.push_back({"speed-" + name, "Speed: " + name, speed_axis, eer_axis});
  }
  for (const double reference : options.reference_speeds_cm_per_s) {
    WHORL_ASSIGN_OR_RETURN(const std::vector<Curve> curves,
                           Vary(images, options, options.speeds_cm_per_s,
                                [&](double speed) { return Condition{reference, speed}; }));
    add({absl::StrCat("speed-", reference), absl::StrCat("References at ", reference, " cm/s"),
         speed_axis, eer_axis, curves});
    for (size_t i = 0; i < curves.size(); ++i) {
      by_matcher[i].curves.push_back(
          {absl::StrCat("reference ", reference, " cm/s"), curves[i].points});
    }
  }
  report.plots.append_range(by_matcher);

  WHORL_ASSIGN_OR_RETURN(const std::vector<Curve> turned,
                         Vary(images, options, options.rotations_degrees,
                              [&](double degrees) { return Condition{usual, usual, degrees}; }));
  const Axis rotation_axis = {"added rotation, degrees"};
  add({"rotation", absl::StrCat("Rotation at ", usual, " cm/s"), rotation_axis, eer_axis, turned});
  return report;
}

}  // namespace whorl
