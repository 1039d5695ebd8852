#include "server/gallery/gallery.h"

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "core/index/index.h"
#include "core/search/verify.h"
#include "server/gallery/stored_sweeps.h"

namespace whorl {
namespace {

// A gallery is loaded in parts of this many keys, side by side.
constexpr SubjectKey kKeysPerPart = 2048;

absl::StatusOr<std::vector<std::pair<SubjectKey, SubjectRecord>>> ReadPart(const Store& store,
                                                                           SubjectKey first,
                                                                           SubjectKey next_key) {
  std::vector<std::pair<SubjectKey, SubjectRecord>> part;
  WHORL_RETURN_IF_ERROR(Store::Reader(store).ForEachSubject(
      first, [&](SubjectKey key, SubjectRecord record) -> absl::StatusOr<bool> {
        if (key >= next_key) {
          return absl::DataLossError("stored data is damaged: a key was never given out");
        }
        if (key >= first + kKeysPerPart) return false;
        part.emplace_back(key, std::move(record));
        return true;
      }));
  return part;
}

absl::StatusOr<Gallery::Subject> WithSamples(const Store::Reader& reader, SubjectKey key,
                                             SubjectRecord record) {
  std::vector<std::string> samples(record.samples.size());
  for (size_t i = 0; i < samples.size(); ++i) {
    WHORL_ASSIGN_OR_RETURN(samples[i], reader.Sample(key, record, i));
  }
  return Gallery::Subject{std::move(record), std::move(samples)};
}

// At least what the subject takes in a reply.
size_t BytesWithSamples(const SubjectRecord& record) {
  size_t bytes = record.id.size() + 64 * (1 + record.fingers.size());
  for (const SampleRecord& sample : record.samples) bytes += sample.size_bytes;
  return bytes;
}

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
  // The two searches have thresholds of their own, and no match may be cut off for a non-match.
  std::ranges::stable_sort(all, std::greater(), [](const Candidate& candidate) {
    return std::pair(candidate.is_match, candidate.score);
  });
  all.resize(std::min(all.size(), max_candidates));
  found.work.prints_screened += more.work.prints_screened;
  found.work.prints_compared += more.work.prints_compared;
}

}  // namespace

// One call's place in the queue of writers.
struct Gallery::Ticket {
  std::vector<Write> writes;
  std::vector<WriteResult> results = {};
  bool done = false;  // Guarded by the queue's mutex.
};

absl::StatusOr<std::unique_ptr<Gallery>> Gallery::Open(const Options& options) {
  WHORL_ASSIGN_OR_RETURN(const SweepMatcher* matcher, SweepMatcher::Named(options.sweep_matcher));
  WHORL_RETURN_IF_ERROR(Index::Create(options.index).status());
  WHORL_ASSIGN_OR_RETURN(std::unique_ptr<Store> store, Store::Open(options.store));
  std::unique_ptr<Gallery> gallery(new Gallery(options, *matcher, std::move(store)));
  WHORL_ASSIGN_OR_RETURN(
      Catalog::Loader loader,
      Catalog::Loader::Create({options.index, &gallery->store_->tables(), options.on_table_error}));
  WHORL_RETURN_IF_ERROR(gallery->Load(std::move(loader)));
  return gallery;
}

Gallery::Gallery(const Options& options, const SweepMatcher& sweep_matcher,
                 std::unique_ptr<Store> store)
    : index_name_(options.index.name),
      samples_(sweep_matcher, options.samples),
      store_(std::move(store)) {}

absl::Status Gallery::Load(Catalog::Loader loader) {
  WHORL_ASSIGN_OR_RETURN(const SubjectKey next_key, Store::Reader(*store_).NextKey());
  ids_.Reserve(std::min(next_key, store_->database().EstimateCount(Column::kSubjects)));
  const auto is_stale = [this](const SampleRecord& sample) { return samples_.IsStale(sample); };
  absl::Mutex mutex;
  std::vector<SubjectKey> swept;
  const auto load_part = [&](SubjectKey first) -> absl::Status {
    WHORL_ASSIGN_OR_RETURN(const auto part, ReadPart(*store_, first, next_key));
    for (const auto& [key, record] : part) {
      if (ids_.Insert(key, record.id)) continue;
      return absl::DataLossError("stored data is damaged: an id is stored twice");
    }
    absl::MutexLock lock(&mutex);
    for (const auto& [key, record] : part) {
      loader.Add(key, record.Prints());
      if (std::ranges::any_of(record.fingers, &FingerRecord::is_sweep)) swept.push_back(key);
      if (std::ranges::any_of(record.samples, is_stale)) stale_.push_back(key);
    }
    return absl::OkStatus();
  };
  std::vector<absl::Status> outcomes(next_key / kKeysPerPart + 1);
  WorkerPool::Shared().ParallelFor(outcomes.size(),
                                   [&](size_t i) { outcomes[i] = load_part(i * kKeysPerPart); });
  for (const absl::Status& outcome : outcomes) WHORL_RETURN_IF_ERROR(outcome);

  stale_count_ = stale_.size();
  WHORL_ASSIGN_OR_RETURN(auto signatures, LoadSignatures(*store_, samples_, swept));
  sweeps_.Apply(std::move(signatures));
  prints_ = std::move(loader).Finish();
  return absl::OkStatus();
}

// The first writer to find no leader commits for all who wait.
std::vector<WriteResult> Gallery::Commit(std::vector<Write> writes) {
  Ticket ticket{std::move(writes)};
  const auto done_or_leading = [&] {
    queue_mutex_.AssertReaderHeld();
    return ticket.done || !has_leader_;
  };
  std::vector<Ticket*> group;
  {
    absl::MutexLock lock(&queue_mutex_);
    queue_.push_back(&ticket);
    queue_mutex_.Await(absl::Condition(&done_or_leading));
    if (ticket.done) return std::move(ticket.results);
    has_leader_ = true;
    group.swap(queue_);
  }
  CommitGroup(group);
  absl::MutexLock lock(&queue_mutex_);
  for (Ticket* member : group) member->done = true;
  has_leader_ = false;
  return std::move(ticket.results);
}

void Gallery::CommitGroup(std::span<Ticket* const> tickets) {
  absl::MutexLock lock(&group_mutex_);
  WritePlan plan = [&] {
    WriteGroup group(*store_, ids_, absl::Now());
    for (Ticket* ticket : tickets) {
      for (Write& write : ticket->writes) ticket->results.push_back(group.Decide(std::move(write)));
    }
    return std::move(group).Finish();
  }();
  if (plan.transaction.empty()) return;
  if (const absl::Status status = store_->Commit(plan.transaction); !status.ok()) {
    // Even a refusal may have rested on an earlier write of the group.
    for (Ticket* ticket : tickets) std::ranges::fill(ticket->results, status);
    return;
  }
  Publish(std::move(plan.changes));
}

// Keys ascend, so an id that was deleted and enrolled again is erased before it is inserted.
// NOLINTNEXTLINE(performance-unnecessary-value-param): it misses the move from a binding.
void Gallery::Publish(std::map<SubjectKey, SubjectChange> changes) {
  std::vector<Catalog::Change> prints;
  std::vector<SweepCatalog::Change> sweeps;
  for (auto& [key, change] : changes) {
    if (change.record) {
      ids_.Insert(key, change.record->id);
    } else {
      ids_.Erase(key);
    }
    prints.push_back({key, change.record ? change.record->Prints() : std::vector<Finger>()});
    if (change.had_sweeps || !change.sweeps.empty()) {
      sweeps.push_back({key, std::move(change.sweeps)});
    }
  }
  if (!prints.empty()) prints_->Apply(prints);
  if (!sweeps.empty()) sweeps_.Apply(std::move(sweeps));
}

absl::StatusOr<Gallery::Matches> Gallery::Identify(const Probe& probe,
                                                   SearchOptions options) const {
  const auto fetch = [this](SubjectKey key) -> absl::StatusOr<std::vector<EnrolledSweep>> {
    const Store::Reader reader(*store_);
    WHORL_ASSIGN_OR_RETURN(const std::optional<SubjectRecord> record, reader.Subject(key));
    if (!record) return std::vector<EnrolledSweep>();
    WHORL_ASSIGN_OR_RETURN(References references, ReadReferences(reader, samples_, key, *record));
    return std::move(references.sweeps);
  };
  const bool among_prints = !probe.prints.empty();
  const bool among_sweeps = !probe.sweeps.empty() && sweeps_.stats().sweeps > 0;
  if (among_prints && among_sweeps) options.false_alarm_rate /= 2;
  SearchResult found;
  if (among_prints) {
    WHORL_ASSIGN_OR_RETURN(found, prints_->Search(probe.prints, options));
  }
  if (among_sweeps) {
    WHORL_ASSIGN_OR_RETURN(const SearchResult more, sweeps_.Search(probe.sweeps, options, fetch));
    Merge(more, options.max_candidates, found);
  }
  Matches matches{{}, found.work};
  for (const Candidate& candidate : found.candidates) {
    // A subject without an id was deleted during the search.
    if (std::optional<std::string> id = ids_.IdOf(candidate.subject)) {
      matches.best_first.push_back({*std::move(id), candidate.score, candidate.is_match});
    }
  }
  return matches;
}

absl::StatusOr<float> Gallery::Verify(const std::string& id, std::span<const Finger> probe,
                                      float max_rotation_degrees) const {
  WHORL_ASSIGN_OR_RETURN(const auto subject, Find(Store::Reader(*store_), id));
  const std::vector<Finger> enrolled = subject.second.Prints();
  if (enrolled.empty()) {
    return absl::FailedPreconditionError("the subject has only sweeps; verify it with a sweep");
  }
  return whorl::Verify(probe, enrolled, max_rotation_degrees);
}

absl::StatusOr<SweepVerdict> Gallery::Verify(const std::string& id,
                                             std::span<const ProbeSweep> probe) const {
  References references;
  {
    const Store::Reader reader(*store_);
    WHORL_ASSIGN_OR_RETURN(const auto subject, Find(reader, id));
    WHORL_ASSIGN_OR_RETURN(references,
                           ReadReferences(reader, samples_, subject.first, subject.second));
    WHORL_RETURN_IF_ERROR(
        AddTouchReferences(reader, samples_, subject.first, subject.second, probe, references));
  }
  if (references.sweeps.empty()) {
    return absl::FailedPreconditionError("the subject has no sweep or image of such a finger");
  }
  WHORL_ASSIGN_OR_RETURN(SweepVerdict verdict, VerifySweeps(probe, references.sweeps));
  verdict.reference = references.fingers[verdict.reference];
  return verdict;
}

absl::StatusOr<Gallery::Subject> Gallery::Get(const std::string& id, bool with_samples) const {
  const Store::Reader reader(*store_);
  WHORL_ASSIGN_OR_RETURN(auto subject, Find(reader, id));
  if (!with_samples) return Subject{std::move(subject.second), {}};
  return WithSamples(reader, subject.first, std::move(subject.second));
}

absl::StatusOr<Gallery::Page> Gallery::List(const PageRequest& request) const {
  const Store::Reader reader(*store_);
  Page page;
  size_t bytes = 0;
  WHORL_RETURN_IF_ERROR(reader.ForEachSubject(
      request.first, [&](SubjectKey key, SubjectRecord record) -> absl::StatusOr<bool> {
        bytes += BytesWithSamples(record);
        if (page.subjects.size() == request.max_subjects ||
            (!page.subjects.empty() && bytes > request.max_bytes.value_or(bytes))) {
          page.next = key;
          return false;
        }
        if (request.max_bytes) {
          WHORL_ASSIGN_OR_RETURN(page.subjects.emplace_back(),
                                 WithSamples(reader, key, std::move(record)));
        } else {
          page.subjects.push_back({std::move(record), {}});
        }
        return true;
      }));
  return page;
}

absl::StatusOr<size_t> Gallery::Purge() {
  absl::MutexLock lock(&purge_mutex_);
  return store_->Purge([this] {
    // An erasure is stored a moment before it reaches the catalog.
    { absl::MutexLock published(&group_mutex_); }
    return prints_->Purge();
  });
}

Gallery::Stats Gallery::stats() const {
  const Catalog::Stats prints = prints_->stats();
  const SweepCatalog::Stats sweeps = sweeps_.stats();
  return {ids_.size(), prints.fingers, sweeps.sweeps, prints.memory_bytes + sweeps.memory_bytes,
          stale_count_};
}

absl::StatusOr<std::pair<SubjectKey, SubjectRecord>> Gallery::Find(const Store::Reader& reader,
                                                                   const std::string& id) const {
  const std::optional<SubjectKey> key = ids_.KeyOf(id);
  if (!key) return NoSuchSubject(id);
  WHORL_ASSIGN_OR_RETURN(std::optional<SubjectRecord> record, reader.Subject(*key));
  if (!record) return NoSuchSubject(id);
  return std::pair(*key, *std::move(record));
}

}  // namespace whorl
