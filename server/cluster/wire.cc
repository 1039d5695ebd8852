#include "server/cluster/wire.h"

#include <string>
#include <utility>

#include "core/base/status_macros.h"

namespace whorl::node {
namespace {

// Above what the API lets a caller ask for.
constexpr int kMaxCandidates = 2000;

void Write(const Findings::Leaders& leaders, Leaders& out) {
  out.set_population(leaders.population);
  for (const Match& match : leaders.subjects) {
    Leaders::Subject& subject = *out.add_subjects();
    subject.set_key(match.key);
    subject.set_id(match.subject_id);
    subject.set_score(match.score);
  }
}

Findings::Leaders Read(const Leaders& in) {
  Findings::Leaders leaders{{}, in.population()};
  for (const Leaders::Subject& subject : in.subjects()) {
    leaders.subjects.push_back({subject.key(), subject.id(), subject.score()});
  }
  return leaders;
}

absl::Status Malformed() { return absl::InvalidArgumentError("the router's search is malformed"); }

}  // namespace

SearchRequest RequestFor(std::span<const GalleryNumber> galleries, const Probe& probe,
                         const SearchOptions& options) {
  SearchRequest request;
  request.mutable_galleries()->Assign(galleries.begin(), galleries.end());
  for (const auto& [position, print] : probe.prints) {
    Print& out = *request.add_prints();
    out.set_position(position);
    out.set_minutiae(std::string(print.bytes()));
  }
  *request.mutable_sweeps() = probe.raw_sweeps;
  if (probe.sweep_rotation_degrees)
    request.set_sweep_rotation_degrees(*probe.sweep_rotation_degrees);
  request.set_max_candidates(options.max_candidates);
  request.set_exhaustive(options.exhaustive);
  request.set_max_rotation_degrees(options.max_rotation_degrees);
  request.set_effort(options.effort);
  request.set_across_positions(options.across_positions);
  if (options.before) request.set_before(*options.before);
  return request;
}

absl::StatusOr<Probe> ProbeIn(const SearchRequest& request, const SampleReader& reader) {
  if (std::cmp_greater(std::max(request.prints_size(), request.sweeps_size()),
                       kMaxSubjectFingers)) {
    return Malformed();
  }
  Probe probe;
  for (const Print& in : request.prints()) {
    absl::StatusOr<whorl::Print> print = whorl::Print::FromBytes(in.minutiae());
    if (!print.ok() || in.position() > kLastPosition) return Malformed();
    probe.prints.push_back({static_cast<Position>(in.position()), *std::move(print)});
  }
  std::optional<float> rotation;
  if (request.has_sweep_rotation_degrees()) rotation = request.sweep_rotation_degrees();
  for (const v1::Sample& sweep : request.sweeps()) {
    WHORL_RETURN_IF_ERROR(reader.AddSweep(sweep, rotation, probe));
  }
  return probe;
}

absl::StatusOr<SearchOptions> OptionsIn(const SearchRequest& request) {
  const auto is_within = [](auto value, auto least, auto most) {
    return value >= least && value <= most;
  };
  if (!is_within(request.max_candidates(), 1, kMaxCandidates) ||
      !is_within(request.effort(), kMinEffort, kMaxEffort) ||
      !is_within(request.max_rotation_degrees(), 0.0F, 180.0F) ||
      !is_within(request.sweep_rotation_degrees(), 0.0F, 180.0F)) {
    return Malformed();
  }
  return SearchOptions{
      .max_candidates = request.max_candidates(),
      .exhaustive = request.exhaustive(),
      .max_rotation_degrees = request.max_rotation_degrees(),
      .effort = request.effort(),
      .across_positions = request.across_positions(),
      .before = request.has_before() ? std::optional(request.before()) : std::nullopt};
}

SearchResponse ResponseFor(const Findings& findings) {
  SearchResponse response;
  for (const auto& [number, found] : findings.galleries) {
    InGallery& out = (*response.mutable_galleries())[number];
    Write(found.by_prints, *out.mutable_by_prints());
    Write(found.by_sweeps, *out.mutable_by_sweeps());
    out.set_obstacle(std::string(found.obstacle.message()));
  }
  response.set_is_stale(findings.shortfall.is_stale);
  response.set_postings_read(findings.work.postings_read);
  response.set_prints_screened(findings.work.prints_screened);
  response.set_prints_compared(findings.work.prints_compared);
  return response;
}

Findings FindingsIn(const SearchResponse& response) {
  Findings findings;
  for (const auto& [number, in] : response.galleries()) {
    findings.galleries[number] = {
        Read(in.by_prints()), Read(in.by_sweeps()),
        in.obstacle().empty() ? absl::OkStatus() : absl::FailedPreconditionError(in.obstacle())};
  }
  findings.shortfall.is_stale = response.is_stale();
  findings.work.postings_read = response.postings_read();
  findings.work.prints_screened = response.prints_screened();
  findings.work.prints_compared = response.prints_compared();
  return findings;
}

}  // namespace whorl::node
