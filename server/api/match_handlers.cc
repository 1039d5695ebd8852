#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/base/status_macros.h"
#include "core/search/scores.h"
#include "server/api/explanation.h"
#include "server/api/fields.h"
#include "server/api/handlers.h"
#include "server/gallery/duplicates.h"
#include "server/gallery/matching.h"

namespace whorl::handlers {
namespace {

constexpr int kMaxCandidates = 1000;
constexpr int kMaxExplainedCandidates = 10;
constexpr float kAnyRotationDegrees = 180;
// Short enough for a progress bar, and to let other deep searches have their turn.
constexpr absl::Duration kDuplicatePageTime = absl::Seconds(2);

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

CompareOptions CompareOptionsOf(const auto& request, std::optional<float> rotation) {
  return {rotation.value_or(kAnyRotationDegrees), request.across_positions(), request.explain()};
}

absl::StatusOr<SearchOptions> SearchOptionsOf(const Context& context, const auto& request,
                                              double usual_rate) {
  const double rate = request.has_false_alarm_rate() ? request.false_alarm_rate() : usual_rate;
  WHORL_RETURN_IF_ERROR(CheckRange("false_alarm_rate", rate, kLeastRate, 1));
  return SearchOptions{.false_alarm_rate = rate,
                       .across_positions = request.across_positions(),
                       .should_stop = context.should_stop};
}

absl::StatusOr<SearchOptions> SearchOptionsOf(const Context& context,
                                              const v1::IdentifyRequest& request) {
  WHORL_ASSIGN_OR_RETURN(SearchOptions options,
                         SearchOptionsOf(context, request, kDefaultFalseAlarmRate));
  WHORL_ASSIGN_OR_RETURN(options.max_candidates,
                         ReadCount("max_candidates", request.max_candidates(),
                                   options.max_candidates, kMaxCandidates));
  options.exhaustive = request.exhaustive();
  if (request.has_effort()) options.effort = request.effort();
  WHORL_RETURN_IF_ERROR(CheckRange("effort", options.effort, kMinEffort, kMaxEffort));
  return options;
}

// One that is named twice counts once.
absl::StatusOr<std::vector<GalleryRecord>> GalleriesOf(const Registry& registry,
                                                       const v1::IdentifyRequest& request) {
  std::vector<GalleryRecord> galleries;
  for (int i = 0; i < std::max(request.galleries_size(), 1); ++i) {
    WHORL_ASSIGN_OR_RETURN(GalleryRecord gallery,
                           registry.Find(request.galleries().empty() ? "" : request.galleries(i)));
    if (std::ranges::contains(galleries, gallery.number, &GalleryRecord::number)) continue;
    galleries.push_back(std::move(gallery));
  }
  return galleries;
}

absl::StatusOr<Probe> ProbeOfSamples(const SampleReader& reader, const Samples& samples,
                                     std::optional<float> rotation, const GalleryCounts& searched) {
  WHORL_ASSIGN_OR_RETURN(Probe probe, reader.ReadProbe(samples, rotation));
  if (probe.sweeps.empty() || searched.prints == 0) return probe;
  WHORL_RETURN_IF_ERROR(SampleReader::AddReconstructions(samples, probe));
  if (probe.prints.empty() && searched.sweeps == 0)
    return absl::InvalidArgumentError(probe.notices.back());
  return probe;
}

absl::StatusOr<Probe> ProbeOfSubject(const Registry& registry, const v1::IdentifyRequest& request,
                                     std::optional<float> rotation, SubjectKey& key) {
  if (!request.samples().empty()) return absl::InvalidArgumentError("give samples or subject_id");
  WHORL_RETURN_IF_ERROR(CheckSubjectId(request.subject_id()));
  WHORL_ASSIGN_OR_RETURN(const GalleryRecord gallery, registry.Find(SubjectGalleryOf(request)));
  WHORL_ASSIGN_OR_RETURN(
      const StoredSubject subject,
      registry.ReadSubject(gallery.number, request.subject_id(), WithSamples::kSweeps));
  key = subject.key;
  const auto read = [&subject](uint32_t sample) { return subject.samples[sample]; };
  return registry.samples().ProbeOf(subject.record.fingers, read, rotation);
}

// Adds what `request` asks for beyond the score. A subject that was changed since the search may
// have to do without.
absl::Status Elaborate(const Registry& registry, const v1::IdentifyRequest& request,
                       const Probe& probe, const CompareOptions& options, const Match& match,
                       v1::Candidate& out) {
  if (request.include_attributes()) {
    const auto subject =
        registry.ReadSubject(GalleryOf(match.key), match.subject_id, WithSamples::kNone);
    if (IsDiskFault(subject.status())) return subject.status();
    if (!subject.ok() || subject->key != match.key) return absl::OkStatus();
    const Attributes& attributes = subject->record.attributes;
    out.mutable_attributes()->insert(attributes.begin(), attributes.end());
  }
  if (!options.explain) return absl::OkStatus();
  const absl::StatusOr<Verdict> verdict =
      registry.Verify(GalleryOf(match.key), match.subject_id, probe, options);
  if (verdict.ok()) Describe(*verdict, probe, *out.mutable_explanation());
  return IsDiskFault(verdict.status()) ? verdict.status() : absl::OkStatus();
}

// Returns whether the caller may see the score.
bool SetVerdict(Roles roles, float score, float threshold, auto& response) {
  response.set_is_match(score >= threshold);
  response.set_score_withheld(!response.is_match() && !MaySeeNonMatches(roles));
  if (!response.score_withheld()) response.set_score(score);
  return !response.score_withheld();
}

void DescribeProbe(const Probe& probe, auto& response) {
  for (const FingerRecord& finger : probe.read) Describe(finger, *response.add_fingers());
  SetNotices(probe.notices, response);
}

void DescribeShortfall(const Shortfall& shortfall, v1::IdentifyResponse& response) {
  response.mutable_missing_shards()->Assign(shortfall.missing_shards.begin(),
                                            shortfall.missing_shards.end());
  response.set_is_stale(shortfall.is_stale);
  if (!shortfall.missing_shards.empty()) {
    response.add_notices(absl::StrFormat(
        "%.0f%% of the subjects were not searched, for want of shard %s",
        100 * shortfall.missing_part, absl::StrJoin(shortfall.missing_shards, ", ")));
  }
  if (shortfall.is_stale) response.add_notices("the search may have missed recent changes");
}

absl::Status About(const char* side, const absl::Status& status) {
  return {status.code(), absl::StrCat(side, " ", status.message())};
}

}  // namespace

absl::Status Identify(const Context& context, const v1::IdentifyRequest& request,
                      v1::IdentifyResponse& response) {
  const Registry& registry = context.registry;
  WHORL_ASSIGN_OR_RETURN(SearchOptions options, SearchOptionsOf(context, request));
  WHORL_ASSIGN_OR_RETURN(const std::optional<float> rotation, RotationOf(request));
  CompareOptions comparing = CompareOptionsOf(request, rotation);
  options.max_rotation_degrees = comparing.max_rotation_degrees;
  WHORL_ASSIGN_OR_RETURN(const auto galleries, GalleriesOf(registry, request));
  std::vector<GalleryNumber> numbers;
  GalleryCounts searched;
  // The non-matches of one gallery would betray those of another by the places that they take.
  Roles roles = role::kAll;
  for (const GalleryRecord& gallery : galleries) {
    numbers.push_back(gallery.number);
    searched += registry.CountsOf(gallery.number);
    roles &= context.grants.In(gallery.name);
  }
  SubjectKey own_key = 0;
  WHORL_ASSIGN_OR_RETURN(
      Probe probe, request.subject_id().empty()
                       ? ProbeOfSamples(registry.samples(), request.samples(), rotation, searched)
                       : ProbeOfSubject(registry, request, rotation, own_key));

  const int wanted =
      std::exchange(options.max_candidates, options.max_candidates + (own_key == 0 ? 0 : 1));
  WHORL_ASSIGN_OR_RETURN(
      Findings findings,
      registry.Search(numbers, probe, options, {request.allow_partial(), request.allow_stale()}));
  findings.shortfall.is_stale |= context.is_stale;
  context.metrics.CountSearch(findings.work);
  WHORL_ASSIGN_OR_RETURN(const std::vector<Match> matches, Rank(findings, options));

  response.set_matches_only(!MaySeeNonMatches(roles));
  for (const Match& match : matches) {
    if (response.candidates_size() == wanted) break;
    if (match.key == own_key || (response.matches_only() && !match.is_match)) continue;
    comparing.explain &= response.candidates_size() < kMaxExplainedCandidates;
    v1::Candidate& candidate = *response.add_candidates();
    candidate.set_subject_id(match.subject_id);
    candidate.set_gallery(
        std::ranges::find(galleries, GalleryOf(match.key), &GalleryRecord::number)->name);
    candidate.set_score(match.score);
    candidate.set_is_match(match.is_match);
    WHORL_RETURN_IF_ERROR(Elaborate(registry, request, probe, comparing, match, candidate));
  }
  if (probe.sweeps.empty() && searched.sweeps > 0 &&
      std::ranges::none_of(response.candidates(), &v1::Candidate::is_match)) {
    probe.notices.emplace_back("enrolled sweeps are searched with a sweep only, not with a print");
  }
  DescribeProbe(probe, response);
  DescribeShortfall(findings.shortfall, response);
  return absl::OkStatus();
}

absl::Status Verify(const Context& context, const v1::VerifyRequest& request,
                    v1::VerifyResponse& response) {
  const Registry& registry = context.registry;
  WHORL_RETURN_IF_ERROR(CheckSubjectId(request.subject_id()));
  WHORL_ASSIGN_OR_RETURN(const float threshold, ThresholdOf(request));
  WHORL_ASSIGN_OR_RETURN(const std::optional<float> rotation, RotationOf(request));
  WHORL_ASSIGN_OR_RETURN(const GalleryRecord gallery, registry.Find(request.gallery()));
  WHORL_ASSIGN_OR_RETURN(const Probe probe,
                         registry.samples().ReadProbe(request.samples(), rotation));
  WHORL_ASSIGN_OR_RETURN(const Verdict verdict,
                         registry.Verify(gallery.number, request.subject_id(), probe,
                                         CompareOptionsOf(request, rotation)));
  if (SetVerdict(context.grants.In(gallery.name), verdict.score, threshold, response) &&
      request.explain()) {
    Describe(verdict, probe, *response.mutable_explanation());
  }
  DescribeProbe(probe, response);
  return absl::OkStatus();
}

absl::Status SweepVerify(const Context& context, const v1::SweepVerifyRequest& request,
                         v1::SweepVerifyResponse& response) {
  const Registry& registry = context.registry;
  WHORL_RETURN_IF_ERROR(CheckSubjectId(request.subject_id()));
  WHORL_ASSIGN_OR_RETURN(const float threshold, ThresholdOf(request));
  WHORL_ASSIGN_OR_RETURN(const std::optional<float> rotation, RotationOf(request));
  WHORL_ASSIGN_OR_RETURN(const GalleryRecord gallery, registry.Find(request.gallery()));
  if (!request.has_sweep()) return absl::InvalidArgumentError("there is no sweep");
  WHORL_ASSIGN_OR_RETURN(const Probe probe, registry.samples().ReadProbe(
                                                request.sweep(), request.position(), rotation));
  WHORL_ASSIGN_OR_RETURN(
      const Verdict verdict,
      registry.Verify(gallery.number, request.subject_id(), probe, {.explain = true}));

  Describe(probe.read.front(), *response.mutable_finger());
  if (!SetVerdict(context.grants.In(gallery.name), verdict.score, threshold, response))
    return absl::OkStatus();
  const Comparison& best = verdict.comparisons.front();
  response.set_finger_index(best.reference_index);
  if (!request.include_path()) return absl::OkStatus();
  for (const AlignmentStep& step : best.path) Describe(step, *response.add_path());
  return absl::OkStatus();
}

absl::Status Compare(const Context& context, const v1::CompareRequest& request,
                     v1::CompareResponse& response) {
  const SampleReader& reader = context.registry.samples();
  WHORL_ASSIGN_OR_RETURN(const float threshold, ThresholdOf(request));
  WHORL_ASSIGN_OR_RETURN(const std::optional<float> rotation, RotationOf(request));
  if (request.probe().empty() || request.reference().empty()) {
    return absl::InvalidArgumentError("there must be samples in both probe and reference");
  }
  absl::StatusOr<Probe> probe = reader.ReadProbe(request.probe(), rotation);
  if (!probe.ok()) return About("probe", probe.status());
  Notices notices;
  auto reference = reader.ReadReference(request.reference(), notices);
  if (!reference.ok()) return About("reference", reference.status());

  for (const FingerRecord& finger : probe->read) Describe(finger, *response.add_probe_fingers());
  for (const PreparedSample& sample : *reference) {
    for (const FingerRecord& finger : sample.fingers)
      Describe(finger, *response.add_reference_fingers());
  }
  for (const std::string& notice : probe->notices) response.add_notices("probe " + notice);
  for (const std::string& notice : notices) response.add_notices("reference " + notice);
  WHORL_ASSIGN_OR_RETURN(
      const Verdict verdict,
      whorl::Compare(reader, *std::move(reference), *probe, CompareOptionsOf(request, rotation)));
  if (SetVerdict(context.grants.Anywhere(), verdict.score, threshold, response) &&
      request.explain()) {
    Describe(verdict, *probe, *response.mutable_explanation());
  }
  return absl::OkStatus();
}

absl::Status FindDuplicates(const Context& context, const v1::FindDuplicatesRequest& request,
                            v1::FindDuplicatesResponse& response) {
  WHORL_ASSIGN_OR_RETURN(const GalleryRecord gallery, context.registry.Find(request.gallery()));
  WHORL_ASSIGN_OR_RETURN(const SearchOptions options,
                         SearchOptionsOf(context, request, gallery.settings.false_alarm_rate));
  WHORL_ASSIGN_OR_RETURN(const int count,
                         ReadCount("page_size", request.page_size(), kMaxPageSize, kMaxPageSize));
  WHORL_ASSIGN_OR_RETURN(const uint64_t first, ReadPageToken(request.page_token()));
  WHORL_ASSIGN_OR_RETURN(const DuplicatePage page,
                         whorl::FindDuplicates(context.registry, gallery.number, first, count,
                                               kDuplicatePageTime, options));
  for (const DuplicatePair& pair : page.pairs) {
    v1::DuplicatePair& listed = *response.add_pairs();
    listed.set_subject_id(pair.later_id);
    listed.set_earlier_subject_id(pair.earlier_id);
    listed.set_score(pair.score);
  }
  if (page.next_serial) response.set_next_page_token(absl::StrCat(*page.next_serial));
  response.set_examined_count(page.examined);
  response.set_subject_count(context.registry.CountsOf(gallery.number).subjects);
  return absl::OkStatus();
}

}  // namespace whorl::handlers
