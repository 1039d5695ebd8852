#include "server/gallery/duplicates.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "server/gallery/matching.h"

namespace whorl {
namespace {

constexpr size_t kMaxAliases = 10;
// Searches go side by side in rounds, between which the time is looked at.
constexpr size_t kSubjectsPerCore = 4;

// A pair is reported by the search of its later subject. Only a sweep finds sweeps, though, so a
// subject without prints also reports the later ones without sweeps.
absl::StatusOr<std::vector<DuplicatePair>> PairsOf(const Registry& registry,
                                                   const GalleryHandle& gallery,
                                                   const StoredSubject& subject,
                                                   SearchOptions options) {
  const SubjectRecord& record = subject.record;
  const auto read = [&subject](uint32_t sample) { return subject.samples[sample]; };
  WHORL_ASSIGN_OR_RETURN(Probe probe, registry.samples().ProbeOf(record.fingers, read));
  const bool has_only_sweeps = std::ranges::all_of(record.fingers, &FingerRecord::is_sweep);
  if (!has_only_sweeps) options.before = subject.key;
  WHORL_ASSIGN_OR_RETURN(const std::vector<Match> aliases,
                         FindAliases(registry, gallery, subject, std::move(probe), options));
  std::vector<DuplicatePair> pairs;
  for (const Match& alias : aliases) {
    if (alias.key < subject.key) {
      pairs.push_back({record.id, alias.subject_id, alias.score});
    } else if (has_only_sweeps) {
      WHORL_ASSIGN_OR_RETURN(const auto later, Store::Reader(registry.store()).Subject(alias.key));
      if (later && std::ranges::none_of(later->fingers, &FingerRecord::is_sweep)) {
        pairs.push_back({alias.subject_id, record.id, alias.score});
      }
    }
  }
  return pairs;
}

}  // namespace

absl::StatusOr<std::vector<Match>> FindAliases(const Registry& registry,
                                               const GalleryHandle& gallery,
                                               const StoredSubject& subject, Probe probe,
                                               SearchOptions options) {
  const std::vector<SubjectKey>& different = subject.record.different_from;
  options.max_candidates =
      static_cast<int>(kMaxAliases + different.size() + (options.before ? 0 : 1));
  absl::StatusOr<Matches> found = Identify(registry, {&gallery, 1}, probe, options);
  if (absl::IsFailedPrecondition(found.status())) {
    // The gallery's sweeps are all from sensors that cannot be compared with this one.
    probe.sweeps.clear();
    found = Identify(registry, {&gallery, 1}, probe, options);
  }
  WHORL_RETURN_IF_ERROR(found.status());
  std::vector<Match> aliases = std::move(found->best_first);
  std::erase_if(aliases, [&](const Match& match) {
    return !match.is_match || match.key == subject.key ||
           std::ranges::contains(different, match.key);
  });
  aliases.resize(std::min(aliases.size(), kMaxAliases));
  return aliases;
}

absl::StatusOr<DuplicatePage> FindDuplicates(const Registry& registry, const GalleryHandle& gallery,
                                             uint64_t first_serial, size_t max_subjects,
                                             absl::Duration patience,
                                             const SearchOptions& options) {
  const absl::Time end = absl::Now() + patience;
  WorkerPool& pool = WorkerPool::Shared();
  DuplicatePage page{.pairs = {}, .next_serial = first_serial};
  while (page.next_serial && page.examined < max_subjects && absl::Now() < end) {
    const size_t count = std::min(max_subjects - page.examined, kSubjectsPerCore * pool.cores());
    WHORL_ASSIGN_OR_RETURN(
        const Page round,
        ReadPage(registry.store(), *gallery, {*page.next_serial, count, WithSamples::kSweeps}));
    std::vector<absl::StatusOr<std::vector<DuplicatePair>>> found(round.subjects.size());
    pool.ParallelFor(found.size(), [&](size_t i) {
      found[i] = PairsOf(registry, gallery, round.subjects[i], options);
    });
    for (auto& pairs : found) {
      WHORL_RETURN_IF_ERROR(pairs.status());
      std::ranges::move(*pairs, std::back_inserter(page.pairs));
    }
    page.examined += found.size();
    page.next_serial = round.next_serial;
  }
  return page;
}

}  // namespace whorl
