// A router's writes, and the duplicate check across shards.

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "core/search/scores.h"
#include "server/cluster/router.h"
#include "server/gallery/duplicates.h"
#include "server/gallery/groundwork.h"
#include "server/gallery/write_group.h"
#include "storage/ledger/ledger_read.h"

namespace whorl {
namespace {

// With more changes than these since a check's search, it is quicker to search again.
constexpr size_t kMaxNewerSubjects = 64;
constexpr size_t kMaxNewerBytes = 4 << 20;

struct Newer {
  std::vector<StoredSubject> subjects;
  size_t population = 0;  // Of the gallery.
};

// The subjects of `gallery` whose fingers have changed since `commit`. None if they are too many,
// or cannot be told.
absl::StatusOr<std::optional<Newer>> ReadNewer(const Ledger& ledger, GalleryNumber gallery,
                                               Mark commit) {
  WHORL_ASSIGN_OR_RETURN(const LedgerRead read, LedgerRead::Begin(ledger));
  WHORL_ASSIGN_OR_RETURN(const Head head, read.ReadHead());
  if (head.mark == commit) return Newer();
  WHORL_ASSIGN_OR_RETURN(const bool is_known, read.Has(commit));
  WHORL_ASSIGN_OR_RETURN(auto changes, read.ChangesAfter(commit.position, {}, kMaxNewerBytes));
  if (!is_known || !changes || changes->commits.back() != head.mark) return std::nullopt;
  std::erase_if(changes->present,
                [=](const StoredSubject& one) { return GalleryOf(one.key) != gallery; });
  if (changes->present.size() > kMaxNewerSubjects) return std::nullopt;
  return Newer{std::move(changes->present), head.TallyOf(gallery).counts.subjects};
}

// 0 if the two cannot be compared.
absl::StatusOr<float> ScoreOf(const SampleReader& reader, const Probe& probe,
                              StoredSubject& subject) {
  WHORL_ASSIGN_OR_RETURN(std::vector<PreparedSample> enrolled, RestoreSamples(reader, subject));
  const absl::StatusOr<Verdict> verdict =
      Compare(reader, std::move(enrolled), probe, {.across_positions = true});
  if (IsDiskFault(verdict.status())) return verdict.status();
  return verdict.ok() ? verdict->score : 0;
}

}  // namespace

absl::Status Router::ChangeGalleries(GalleryChange change) {
  WHORL_ASSIGN_OR_RETURN(LedgerWrite transaction, LedgerWrite::Begin(*ledger_));
  WHORL_RETURN_IF_ERROR(transaction.LockHead());
  const Head& head = transaction.head();
  GalleryList list = head.galleries;
  WHORL_RETURN_IF_ERROR(
      change(list, [&head](GalleryNumber number) { return head.TallyOf(number).counts.subjects; }));
  transaction.PutGalleries(std::move(list));
  return transaction.Commit();
}

// Nodes index one batch while the database takes the next. Any further behind, they would keep
// searches waiting.
void Router::PaceBulkWrites() {
  node::DescribeRequest request;
  {
    const absl::MutexLock lock(&mutex_);
    *request.mutable_demand() = DemandFor(std::exchange(last_paced_, head_->mark));
  }
  // A shard that is down must not stop writes.
  std::ignore = shards_->Describe(std::move(request));
}

absl::StatusOr<std::vector<WriteResult>> Router::CommitGroup(std::span<Write* const> writes) {
  WHORL_ASSIGN_OR_RETURN(LedgerWrite transaction, LedgerWrite::Begin(*ledger_));
  return CommitIn(transaction, writes);
}

absl::StatusOr<std::vector<WriteResult>> Router::CommitIn(LedgerWrite& transaction,
                                                          std::span<Write* const> writes) const {
  std::vector<LedgerWrite::Name> names;
  std::vector<std::string_view> request_ids;
  for (const Write* write : writes) {
    names.push_back({write->gallery.number, write->subject_id});
    for (const std::string& other : write->others) names.push_back({write->gallery.number, other});
    if (!write->request_id.empty()) request_ids.push_back(write->request_id);
  }
  WHORL_RETURN_IF_ERROR(transaction.LockHead());
  WHORL_RETURN_IF_ERROR(transaction.Fetch(names, request_ids));

  const auto key_of = std::bind_front(&LedgerWrite::KeyOf, &transaction);
  Decisions decisions =
      WriteGroup({ledger_->id(), transaction.head().galleries, key_of, transaction, transaction},
                 absl::Now())
          .Decide(writes);
  if (!writes.front()->dry_run) WHORL_RETURN_IF_ERROR(transaction.Commit());
  return std::move(decisions.results);
}

// The search takes no lock. Checked writes then take turns at their gallery, and each looks at what
// was committed since its search, so of two that are alike the later one meets the earlier.
absl::StatusOr<WriteResult> Router::AttemptChecked(Write& write,
                                                   const std::function<bool()>& should_stop) {
  WHORL_RETURN_IF_ERROR(CatchUp());
  const Mark searched = head()->mark;
  WHORL_ASSIGN_OR_RETURN(write.groundwork, DoGroundwork(*this, write, should_stop));

  WHORL_ASSIGN_OR_RETURN(LedgerWrite transaction, LedgerWrite::Begin(*ledger_));
  const bool is_refused =
      write.check == Write::Check::kRefuse && !write.groundwork->objections.empty();
  if (write.groundwork->search && !is_refused) {
    WHORL_RETURN_IF_ERROR(transaction.LockGallery(write.gallery.number));
    WHORL_RETURN_IF_ERROR(CheckNewer(write, searched, should_stop));
  }
  WHORL_ASSIGN_OR_RETURN(std::vector<WriteResult> results,
                         CommitIn(transaction, std::array{&write}));
  return std::move(results.front());
}

absl::Status Router::CheckNewer(Write& write, Mark searched,
                                const std::function<bool()>& should_stop) {
  const DuplicateSearch& search = *write.groundwork->search;
  std::vector<Match>& duplicates = write.groundwork->objections.duplicates;
  WHORL_ASSIGN_OR_RETURN(std::optional<Newer> newer,
                         ReadNewer(*ledger_, write.gallery.number, searched));
  if (!newer) {
    WHORL_RETURN_IF_ERROR(CatchUp());
    WHORL_ASSIGN_OR_RETURN(duplicates,
                           SearchForDuplicates(*this, write.gallery, search, should_stop));
    return absl::OkStatus();
  }

  std::vector<absl::StatusOr<float>> scores(newer->subjects.size());
  WorkerPool::Shared().ParallelFor(scores.size(), [&](size_t i) {
    scores[i] = ScoreOf(samples(), search.probe, newer->subjects[i]);
  });
  const float threshold =
      SearchThreshold(write.gallery.settings.false_alarm_rate, newer->population);
  for (size_t i = 0; i < scores.size(); ++i) {
    const StoredSubject& subject = newer->subjects[i];
    WHORL_ASSIGN_OR_RETURN(const float score, scores[i]);
    if (std::ranges::contains(duplicates, subject.key, &Match::key)) continue;
    duplicates.push_back({subject.key, subject.record.id, score, score >= threshold});
  }
  std::ranges::stable_sort(duplicates, std::greater(), &Match::score);
  KeepAliases(search.subject, duplicates);
  return absl::OkStatus();
}

}  // namespace whorl
