#include "server/gallery/duplicates.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"

namespace whorl {
namespace {

constexpr size_t kMaxAliases = 10;
// Searches go side by side in rounds, between which the time is looked at.
constexpr size_t kSubjectsPerCore = 4;

// A pair is reported by the search of its later subject. Only a sweep finds sweeps, though, so a
// subject without prints also reports the later ones without sweeps.
absl::StatusOr<std::vector<DuplicatePair>> PairsOf(const Registry& registry, GalleryNumber gallery,
                                                   const StoredSubject& subject,
                                                   SearchOptions options) {
  const SubjectRecord& record = subject.record;
  const auto read = [&subject](uint32_t sample) { return subject.samples[sample]; };
  WHORL_ASSIGN_OR_RETURN(const Probe probe, registry.samples().ProbeOf(record.fingers, read));
  const bool has_only_sweeps = std::ranges::all_of(record.fingers, &FingerRecord::is_sweep);
  if (!has_only_sweeps) options.before = subject.key;
  WHORL_ASSIGN_OR_RETURN(const std::vector<Match> aliases,
                         FindAliases(registry, gallery, subject, probe, options));
  std::vector<DuplicatePair> pairs;
  for (const Match& alias : aliases) {
    if (alias.key < subject.key) {
      pairs.push_back({record.id, alias.subject_id, alias.score});
    } else if (has_only_sweeps) {
      const auto later = registry.ReadSubject(gallery, alias.subject_id, WithSamples::kNone);
      if (absl::IsNotFound(later.status())) continue;
      WHORL_RETURN_IF_ERROR(later.status());
      if (std::ranges::none_of(later->record.fingers, &FingerRecord::is_sweep)) {
        pairs.push_back({alias.subject_id, record.id, alias.score});
      }
    }
  }
  return pairs;
}

}  // namespace

absl::StatusOr<std::vector<Match>> FindAliases(const Registry& registry, GalleryNumber gallery,
                                               const StoredSubject& subject, const Probe& probe,
                                               SearchOptions options) {
  const std::vector<SubjectKey>& different = subject.record.different_from;
  options.max_candidates =
      static_cast<int>(kMaxAliases + different.size() + (options.before ? 0 : 1));
  WHORL_ASSIGN_OR_RETURN(Findings findings, registry.Search({&gallery, 1}, probe, options, {}));
  // Sweeps of other sensors are no reason to pass over the prints.
  findings.galleries[gallery].obstacle = absl::OkStatus();
  WHORL_ASSIGN_OR_RETURN(std::vector<Match> aliases, Rank(findings, options));
  KeepAliases(subject, aliases);
  return aliases;
}

void KeepAliases(const StoredSubject& subject, std::vector<Match>& matches) {
  std::erase_if(matches, [&](const Match& match) {
    return !match.is_match || match.key == subject.key ||
           std::ranges::contains(subject.record.different_from, match.key);
  });
  matches.resize(std::min(matches.size(), kMaxAliases));
}

absl::StatusOr<DuplicatePage> FindDuplicates(Registry& registry, GalleryNumber gallery,
                                             uint64_t first_serial, size_t max_subjects,
                                             absl::Duration patience,
                                             const SearchOptions& options) {
  const absl::Time end = absl::Now() + patience;
  WorkerPool& pool = WorkerPool::Shared();
  DuplicatePage page{.pairs = {}, .next_serial = first_serial};
  while (page.next_serial && page.examined < max_subjects && absl::Now() < end) {
    const size_t count = std::min(max_subjects - page.examined, kSubjectsPerCore * pool.cores());
    WHORL_ASSIGN_OR_RETURN(const Page round,
                           registry.ReadPage(PageRequest::Of(gallery, *page.next_serial, count,
                                                             WithSamples::kSweeps)));
    // Their searches must see all who were enrolled before them, however recently.
    WHORL_RETURN_IF_ERROR(registry.CatchUp());
    std::vector<absl::StatusOr<std::vector<DuplicatePair>>> found(round.subjects.size());
    pool.ParallelFor(found.size(), [&](size_t i) {
      found[i] = PairsOf(registry, gallery, round.subjects[i], options);
    });
    for (auto& pairs : found) {
      WHORL_RETURN_IF_ERROR(pairs.status());
      std::ranges::move(*pairs, std::back_inserter(page.pairs));
    }
    page.examined += found.size();
    page.next_serial = round.next.transform(SerialOf);
  }
  return page;
}

}  // namespace whorl
