#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/search/scores.h"
#include "server/api/fields.h"
#include "server/api/handlers.h"

namespace whorl::handlers {
namespace {

constexpr int kMaxCandidates = 1000;
constexpr float kAnyRotationDegrees = 180;
constexpr double kLeastRate = 1e-15;

// Written so that NaN fails.
absl::Status CheckRange(const char* field, double value, double least, double most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(field, " must be from ", least, " to ", most));
}

absl::StatusOr<std::optional<float>> RotationOf(const auto& request) {
  const float degrees = request.max_rotation_degrees();
  WHORL_RETURN_IF_ERROR(CheckRange("max_rotation_degrees", degrees, 0, kAnyRotationDegrees));
  return IfSet(request.has_max_rotation_degrees(), degrees);
}

absl::StatusOr<float> ThresholdOf(const auto& request) {
  const double rate =
      request.has_false_match_rate() ? request.false_match_rate() : kDefaultFalseMatchRate;
  WHORL_RETURN_IF_ERROR(CheckRange("false_match_rate", rate, kLeastRate, 1));
  return ScoreOfRate(rate);
}

absl::StatusOr<SearchOptions> OptionsOf(const v1::IdentifyRequest& request) {
  SearchOptions options;
  WHORL_ASSIGN_OR_RETURN(options.max_candidates,
                         ReadCount("max_candidates", request.max_candidates(),
                                   options.max_candidates, kMaxCandidates));
  options.exhaustive = request.exhaustive();
  if (request.has_false_alarm_rate()) options.false_alarm_rate = request.false_alarm_rate();
  if (request.has_effort()) options.effort = request.effort();
  WHORL_RETURN_IF_ERROR(CheckRange("false_alarm_rate", options.false_alarm_rate, kLeastRate, 1));
  WHORL_RETURN_IF_ERROR(CheckRange("effort", options.effort, kMinEffort, kMaxEffort));
  return options;
}

// Returns whether the caller may see the score.
bool SetVerdict(const Context& context, float score, float threshold, auto& response) {
  response.set_is_match(score >= threshold);
  response.set_score_withheld(!response.is_match() && !MaySeeNonMatches(context.roles));
  if (!response.score_withheld()) response.set_score(score);
  return !response.score_withheld();
}

void DescribeProbe(const Probe& probe, auto& response) {
  for (const FingerRecord& finger : probe.read) Describe(finger, *response.add_fingers());
  SetNotices(probe.notices, response);
}

}  // namespace

absl::Status Identify(const Context& context, const v1::IdentifyRequest& request,
                      v1::IdentifyResponse& response) {
  WHORL_ASSIGN_OR_RETURN(SearchOptions options, OptionsOf(request));
  WHORL_ASSIGN_OR_RETURN(const std::optional<float> rotation, RotationOf(request));
  options.max_rotation_degrees = rotation.value_or(kAnyRotationDegrees);
  options.should_stop = context.should_stop;
  WHORL_ASSIGN_OR_RETURN(Probe probe,
                         context.gallery.samples().ReadProbe(request.samples(), rotation));
  const Gallery::Stats gallery = context.gallery.stats();
  if (!probe.sweeps.empty() && gallery.prints > 0) {
    WHORL_RETURN_IF_ERROR(SampleReader::AddReconstructions(request.samples(), probe));
    if (probe.prints.empty() && gallery.sweeps == 0) {
      return absl::InvalidArgumentError(probe.notices.back());
    }
  }
  WHORL_ASSIGN_OR_RETURN(Gallery::Matches matches, context.gallery.Identify(probe, options));
  context.metrics.CountSearch(matches.work);
  if (probe.sweeps.empty() && gallery.sweeps > 0 &&
      std::ranges::none_of(matches.best_first, &Gallery::Match::is_match)) {
    probe.notices.emplace_back("enrolled sweeps are searched with a sweep only, not with a print");
  }

  DescribeProbe(probe, response);
  response.set_matches_only(!MaySeeNonMatches(context.roles));
  for (Gallery::Match& match : matches.best_first) {
    if (response.matches_only() && !match.is_match) continue;
    v1::Candidate& candidate = *response.add_candidates();
    candidate.set_subject_id(std::move(match.subject_id));
    candidate.set_score(match.score);
    candidate.set_is_match(match.is_match);
  }
  return absl::OkStatus();
}

absl::Status Verify(const Context& context, const v1::VerifyRequest& request,
                    v1::VerifyResponse& response) {
  const Gallery& gallery = context.gallery;
  const std::string& id = request.subject_id();
  WHORL_RETURN_IF_ERROR(CheckSubjectId(id));
  WHORL_ASSIGN_OR_RETURN(const float threshold, ThresholdOf(request));
  WHORL_ASSIGN_OR_RETURN(const std::optional<float> rotation, RotationOf(request));
  WHORL_ASSIGN_OR_RETURN(const Probe probe,
                         gallery.samples().ReadProbe(request.samples(), rotation));
  float score = 0;
  if (probe.sweeps.empty()) {
    WHORL_ASSIGN_OR_RETURN(
        score, gallery.Verify(id, probe.prints, rotation.value_or(kAnyRotationDegrees)));
  } else {
    WHORL_ASSIGN_OR_RETURN(const SweepVerdict verdict, gallery.Verify(id, probe.sweeps));
    score = verdict.match.score;
  }
  SetVerdict(context, score, threshold, response);
  DescribeProbe(probe, response);
  return absl::OkStatus();
}

absl::Status SweepVerify(const Context& context, const v1::SweepVerifyRequest& request,
                         v1::SweepVerifyResponse& response) {
  const Gallery& gallery = context.gallery;
  WHORL_RETURN_IF_ERROR(CheckSubjectId(request.subject_id()));
  WHORL_ASSIGN_OR_RETURN(const float threshold, ThresholdOf(request));
  WHORL_ASSIGN_OR_RETURN(const std::optional<float> rotation, RotationOf(request));
  if (!request.has_sweep()) return absl::InvalidArgumentError("there is no sweep");
  WHORL_ASSIGN_OR_RETURN(
      const ProbeSweep probe,
      gallery.samples().ReadProbe(request.sweep(), request.position(), rotation));
  WHORL_ASSIGN_OR_RETURN(const SweepVerdict verdict,
                         gallery.Verify(request.subject_id(), {&probe, 1}));

  if (!SetVerdict(context, verdict.match.score, threshold, response)) return absl::OkStatus();
  response.set_finger_index(verdict.reference);
  if (!request.include_path()) return absl::OkStatus();
  for (const AlignmentStep& step : verdict.match.path) {
    v1::AlignmentStep& out = *response.add_path();
    out.set_probe_stripe(step.probe_stripe);
    out.set_reference_stripe(step.reference_stripe);
    out.set_shift(step.shift);
    out.set_angle_degrees(step.angle_degrees);
  }
  return absl::OkStatus();
}

}  // namespace whorl::handlers
