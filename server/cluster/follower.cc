#include "server/cluster/follower.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "storage/ledger/upkeep.h"

namespace whorl {
namespace {

// A search that needs a newer commit does not wait for this.
constexpr absl::Duration kPollPeriod = absl::Milliseconds(250);
constexpr size_t kSubjectsPerPage = 8192;
constexpr size_t kBytesPerStep = 32 << 20;
// Far more commits than are made while a search is on its way.
constexpr size_t kTokensKept = 1 << 16;

// No database has this commit, so following starts with a reload.
constexpr Mark kNoCommit = {-1, 0};

}  // namespace

absl::StatusOr<std::unique_ptr<Follower>> Follower::Start(Ledger& ledger, LocalRegistry& registry,
                                                          Options options) {
  Progress progress{ledger.id(), options.buckets, kNoCommit.position, kNoCommit, std::nullopt};
  WHORL_ASSIGN_OR_RETURN(const auto bytes, Store::Reader(registry.store()).Progress());
  if (bytes) {
    WHORL_ASSIGN_OR_RETURN(Progress stored, DecodeProgress(*bytes));
    // Following an empty database by mistake would answer every search with "no match".
    if (stored.cluster_id != ledger.id()) {
      return absl::FailedPreconditionError(
          "the data directory is from another cluster than the database; if that is meant, remove "
          "it");
    }
    if (stored.buckets == options.buckets) progress = std::move(stored);
  }
  return std::unique_ptr<Follower>(
      new Follower(ledger, registry, std::move(options), std::move(progress)));
}

Follower::Follower(Ledger& ledger, LocalRegistry& registry, Options options, Progress progress)
    : ledger_(ledger),
      registry_(registry),
      options_(std::move(options)),
      progress_(std::move(progress)),
      thread_([this] { Run(); }) {}

Follower::~Follower() {
  const absl::MutexLock lock(&mutex_);
  stopping_ = true;
  ledger_.Close();
}

Follower::State Follower::state() const {
  const absl::ReaderMutexLock lock(&mutex_);
  return state_;
}

bool Follower::HasApplied(Mark commit) const {
  if (commit.position > state_.position) return false;
  const auto age = static_cast<size_t>(state_.position - commit.position);
  return age >= tokens_.size() || tokens_[tokens_.size() - 1 - age] == commit.token;
}

absl::Status Follower::Await(Mark commit, absl::Duration patience) {
  const auto is_decided = [&] {
    mutex_.AssertReaderHeld();
    return !state_.is_ready || !state_.fault.ok() || HasApplied(commit);
  };
  const absl::MutexLock lock(&mutex_);
  if (!is_decided()) {
    is_awaited_ = true;
    mutex_.AwaitWithTimeout(absl::Condition(&is_decided), patience);
  }
  if (!state_.is_ready) return absl::UnavailableError("the node is loading");
  if (HasApplied(commit)) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat(
      "the node is behind the log", state_.fault.ok() ? "" : ": ", state_.fault.message()));
}

void Follower::Run() {
  const auto is_due = [this] {
    mutex_.AssertReaderHeld();
    return stopping_ || is_awaited_;
  };
  while (true) {
    const absl::StatusOr<bool> is_at_head = Step();
    const absl::MutexLock lock(&mutex_);
    if (stopping_) return;
    if (!is_at_head.ok() && state_.fault.ok()) options_.on_error(is_at_head.status());
    state_.fault = is_at_head.status();
    if (is_at_head.value_or(true)) mutex_.AwaitWithTimeout(absl::Condition(&is_due), kPollPeriod);
    is_awaited_ = false;
  }
}

absl::StatusOr<Head> Follower::Glance() {
  WHORL_ASSIGN_OR_RETURN(const postgres::Pool::Lease connection, ledger_.Connect());
  WHORL_RETURN_IF_ERROR(ShowNode(*connection, options_.buckets, purged_position_));
  return ledger_.ReadHead(*connection);
}

absl::StatusOr<bool> Follower::Step() {
  WHORL_ASSIGN_OR_RETURN(Head head, Glance());
  const auto is_at_head = [&] {
    return !progress_.reload_from && progress_.witness == head.mark &&
           progress_.position == head.mark.position;
  };
  if (!is_at_head()) {
    Progress next = progress_;
    Changes changes;
    {
      WHORL_ASSIGN_OR_RETURN(const LedgerRead read, LedgerRead::Begin(ledger_));
      WHORL_ASSIGN_OR_RETURN(head, read.ReadHead());
      WHORL_ASSIGN_OR_RETURN(changes, NextChanges(read, head, next));
    }
    WHORL_RETURN_IF_ERROR(registry_.Mirror({head.galleries, std::move(changes.present),
                                            std::move(changes.deleted), EncodeProgress(next)}));
    progress_ = std::move(next);
    const absl::MutexLock lock(&mutex_);
    state_.position = progress_.position;
    for (const Mark& commit : changes.commits) tokens_.push_back(commit.token);
    while (tokens_.size() > kTokensKept) tokens_.pop_front();
  }
  if (is_at_head()) NoteCaughtUp(head);
  ObeyPurgeOrder(head);
  return is_at_head();
}

absl::StatusOr<Changes> Follower::NextChanges(const LedgerRead& read, const Head& head,
                                              Progress& progress) {
  WHORL_ASSIGN_OR_RETURN(const bool is_same_history,
                         read.Has(std::exchange(progress.witness, head.mark)));
  if (is_same_history && progress.reload_from) return NextPage(read, progress);
  if (is_same_history) {
    WHORL_ASSIGN_OR_RETURN(auto changes,
                           read.ChangesAfter(progress.position, options_.buckets, kBytesPerStep));
    if (changes) {
      progress.position += std::ssize(changes->commits);
      return *std::move(changes);
    }
  }
  // The pages of a reload are read at different times. The log from its start makes up for that.
  SetReady(false);
  progress.position = head.mark.position;
  progress.reload_from = 0;
  return NextPage(read, progress);
}

absl::StatusOr<Changes> Follower::NextPage(const LedgerRead& read, Progress& progress) const {
  PageRequest request{*progress.reload_from, UINT64_MAX, kSubjectsPerPage, WithSamples::kSweeps,
                      kBytesPerStep};
  WHORL_ASSIGN_OR_RETURN(Page theirs, read.ReadPage(request, options_.buckets));
  WHORL_ASSIGN_OR_RETURN(const Page ours,
                         registry_.ReadPage({request.first, theirs.next.value_or(UINT64_MAX) - 1,
                                             2 * kSubjectsPerPage}));
  Changes changes;
  for (const StoredSubject& subject : ours.subjects) {
    if (!std::ranges::binary_search(theirs.subjects, subject.key, {}, &StoredSubject::key)) {
      changes.deleted.push_back(subject.key);
    }
  }
  changes.present = std::move(theirs.subjects);
  progress.reload_from = ours.next ? ours.next : theirs.next;
  return changes;
}

void Follower::NoteCaughtUp(const Head& head) {
  {
    const absl::MutexLock lock(&mutex_);
    state_.position = head.mark.position;
    state_.caught_up_at = absl::Now();
    if (tokens_.empty()) tokens_.push_back(head.mark.token);
  }
  SetReady(true);
}

void Follower::SetReady(bool is_ready) {
  const absl::MutexLock lock(&mutex_);
  if (!is_ready) tokens_.clear();
  if (std::exchange(state_.is_ready, is_ready) != is_ready) options_.on_readiness(is_ready);
}

// A purge may take minutes, and following must go on meanwhile.
void Follower::ObeyPurgeOrder(const Head& head) {
  if (purge_.valid()) {
    if (purge_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    const absl::StatusOr<int64_t> purged = purge_.get();
    if (!purged.ok()) return options_.on_error(purged.status());
    purged_position_ = *purged;
  }
  // A restored database may have gone back to an earlier order.
  purged_position_ = std::min(purged_position_, head.purge_position);
  const int64_t order = head.purge_position;
  if (order == purged_position_ || progress_.reload_from || progress_.position < order) return;
  purge_ = std::async(std::launch::async, [this, order]() -> absl::StatusOr<int64_t> {
    WorkerPool::MoveThreadToBackground();
    WHORL_RETURN_IF_ERROR(registry_.Purge(nullptr).status());
    return order;
  });
}

}  // namespace whorl
