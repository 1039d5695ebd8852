#include "server/gallery/matching.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "core/base/status_macros.h"
#include "core/search/verify.h"
#include "server/gallery/stored_sweeps.h"
#include "server/gallery/subjects.h"

namespace whorl {
namespace {

void Merge(const SearchResult& more, size_t max_candidates, SearchResult& found) {
  std::vector<Candidate>& all = found.candidates;
  for (const Candidate& candidate : more.candidates) {
    const auto same = std::ranges::find(all, candidate.subject, &Candidate::subject);
    if (same == all.end()) {
      all.push_back(candidate);
    } else {
      same->score = std::max(same->score, candidate.score);
      same->is_match |= candidate.is_match;
    }
  }
  // The searches have thresholds of their own, and no match may be cut off for a non-match.
  std::ranges::stable_sort(all, std::greater(), [](const Candidate& candidate) {
    return std::pair(candidate.is_match, candidate.score);
  });
  all.resize(std::min(all.size(), max_candidates));
  found.work += more.work;
}

absl::Status SearchPrints(std::span<const GalleryHandle> galleries, const Probe& probe,
                          SearchOptions options, SearchResult& found) {
  for (const GalleryHandle& gallery : galleries) {
    options.subjects_elsewhere = 0;
    for (const GalleryHandle& other : galleries) {
      if (other != gallery) options.subjects_elsewhere += other->ids().size();
    }
    WHORL_ASSIGN_OR_RETURN(const SearchResult more,
                           gallery->prints().Search(probe.prints, options));
    Merge(more, options.max_candidates, found);
  }
  return absl::OkStatus();
}

absl::Status SearchSweeps(const Registry& registry, std::span<const GalleryHandle> galleries,
                          const Probe& probe, SearchOptions options, SearchResult& found) {
  const auto fetch = [&registry](SubjectKey key) -> absl::StatusOr<std::vector<EnrolledSweep>> {
    const Store::Reader reader(registry.store());
    WHORL_ASSIGN_OR_RETURN(const std::optional<SubjectRecord> record, reader.Subject(key));
    if (!record) return std::vector<EnrolledSweep>();
    WHORL_ASSIGN_OR_RETURN(References references,
                           ReadReferences(reader, registry.samples(), key, *record));
    return std::move(references.sweeps);
  };
  options.false_alarm_rate /= static_cast<double>(galleries.size());
  for (const GalleryHandle& gallery : galleries) {
    WHORL_ASSIGN_OR_RETURN(const SearchResult more,
                           gallery->sweeps().Search(probe.sweeps, options, fetch));
    Merge(more, options.max_candidates, found);
  }
  return absl::OkStatus();
}

// The index of the `n`th of `fingers` that is of a kind.
size_t IndexOfNth(std::span<const FingerRecord> fingers, size_t n, const auto& is_of_kind) {
  size_t index = 0;
  while (!std::invoke(is_of_kind, fingers[index]) || n-- > 0) ++index;
  return index;
}

absl::StatusOr<Verdict> ByPrints(const SubjectRecord& record, const Probe& probe,
                                 const CompareOptions& options) {
  const std::vector<Finger> enrolled = record.Prints();
  if (enrolled.empty()) {
    return absl::FailedPreconditionError("the subject has only sweeps; verify it with a sweep");
  }
  const auto [rotation, across_positions, explain] = options;
  Verdict verdict;
  WHORL_ASSIGN_OR_RETURN(verdict.score, Verify(probe.prints, enrolled, rotation, across_positions));
  if (!explain) return verdict;
  for (FingerExplanation& finger : Explain(probe.prints, enrolled, rotation, across_positions)) {
    const size_t index = IndexOfNth(record.fingers, finger.enrolled_print, &FingerRecord::print);
    verdict.comparisons.push_back({IndexOfNth(probe.read, finger.probe_print, &FingerRecord::print),
                                   index, record.fingers[index], finger.score, finger.share,
                                   std::move(finger.correspondence)});
  }
  return verdict;
}

absl::StatusOr<Verdict> BySweeps(const SubjectRecord& record, const References& references,
                                 const Probe& probe, bool explain) {
  if (references.sweeps.empty()) {
    return absl::FailedPreconditionError("the subject has no sweep or image of such a finger");
  }
  WHORL_ASSIGN_OR_RETURN(const SweepVerdict all, VerifySweeps(probe.sweeps, references.sweeps));
  Verdict verdict{all.match.score};
  for (size_t k = 0; explain && k < probe.sweeps.size(); ++k) {
    absl::StatusOr<SweepVerdict> own =
        probe.sweeps.size() == 1 ? all : VerifySweeps({&probe.sweeps[k], 1}, references.sweeps);
    if (!own.ok()) continue;
    const size_t index = references.fingers[own->reference];
    verdict.comparisons.push_back(
        {.probe_index = IndexOfNth(probe.read, k, &FingerRecord::is_sweep),
         .reference_index = index,
         .reference = record.fingers[index],
         .score = own->match.score,
         .path = std::move(own->match.path)});
  }
  // The best sweep alone makes the score.
  std::ranges::stable_sort(verdict.comparisons, std::greater(), &Comparison::score);
  if (!verdict.comparisons.empty()) verdict.comparisons.front().share = 1;
  return verdict;
}

absl::StatusOr<Verdict> Judge(const SubjectRecord& record, const References& references,
                              const Probe& probe, const CompareOptions& options) {
  if (probe.sweeps.empty()) return ByPrints(record, probe, options);
  absl::StatusOr<Verdict> by_sweeps = BySweeps(record, references, probe, options.explain);
  if (probe.prints.empty()) return by_sweeps;
  absl::StatusOr<Verdict> by_prints = ByPrints(record, probe, options);
  const bool prints_win =
      by_prints.ok() && (!by_sweeps.ok() || by_prints->score > by_sweeps->score);
  return std::move(prints_win ? by_prints : by_sweeps);
}

}  // namespace

absl::StatusOr<Matches> Identify(const Registry& registry, std::span<const GalleryHandle> galleries,
                                 const Probe& probe, SearchOptions options) {
  std::vector<GalleryHandle> with_sweeps;
  for (const GalleryHandle& gallery : galleries) {
    if (!probe.sweeps.empty() && gallery->sweeps().stats().sweeps > 0)
      with_sweeps.push_back(gallery);
  }
  SearchResult found;
  if (!probe.prints.empty()) {
    if (!with_sweeps.empty()) options.false_alarm_rate /= 2;
    WHORL_RETURN_IF_ERROR(SearchPrints(galleries, probe, options, found));
  }
  if (!with_sweeps.empty())
    WHORL_RETURN_IF_ERROR(SearchSweeps(registry, with_sweeps, probe, options, found));

  Matches matches{{}, found.work};
  for (const auto& [key, score, is_match] : found.candidates) {
    const GalleryHandle& gallery = *std::ranges::find(galleries, GalleryOf(key), &Gallery::number);
    // A subject without an id was deleted during the search.
    if (std::optional<std::string> id = gallery->ids().IdOf(key)) {
      matches.best_first.push_back({gallery, key, *std::move(id), score, is_match});
    }
  }
  return matches;
}

absl::StatusOr<Verdict> Verify(const Registry& registry, const Gallery& gallery,
                               const std::string& id, const Probe& probe,
                               const CompareOptions& options) {
  StoredSubject subject;
  References references;
  {
    const Store::Reader reader(registry.store());
    WHORL_ASSIGN_OR_RETURN(subject, ReadSubject(reader, gallery, id, WithSamples::kNone));
    if (!probe.sweeps.empty()) {
      const auto read = [&](uint32_t sample) {
        return reader.Sample(subject.key, subject.record, sample);
      };
      WHORL_ASSIGN_OR_RETURN(
          references, ReadReferences(reader, registry.samples(), subject.key, subject.record));
      WHORL_RETURN_IF_ERROR(
          AddTouchReferences(registry.samples(), subject.record, read, probe.sweeps, references));
    }
  }
  return Judge(subject.record, references, probe, options);
}

absl::StatusOr<Verdict> Compare(const SampleReader& reader, std::vector<PreparedSample> reference,
                                const Probe& probe, const CompareOptions& options) {
  SubjectRecord record;
  References references;
  for (PreparedSample& sample : reference) {
    if (sample.sweep) {
      references.sweeps.push_back({sample.fingers[0].position, std::move(sample.sweep->features)});
      references.fingers.push_back(record.fingers.size());
    }
    List(sample, record);
  }
  const auto read = [&](uint32_t sample) { return reference[sample].bytes; };
  WHORL_RETURN_IF_ERROR(AddTouchReferences(reader, record, read, probe.sweeps, references));
  return Judge(record, references, probe, options);
}

}  // namespace whorl
