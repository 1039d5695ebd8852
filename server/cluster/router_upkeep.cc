// A router's part in the upkeep of its cluster.

#include <algorithm>

#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "server/cluster/router.h"
#include "storage/ledger/upkeep.h"

namespace whorl {
namespace {

constexpr absl::Duration kTidyPeriod = absl::Minutes(1);
constexpr absl::Duration kPurgePollPeriod = absl::Milliseconds(100);

}  // namespace

absl::StatusOr<BackupInfo> Router::Backup(const BackupPolicy& /*policy*/) {
  return absl::FailedPreconditionError("a cluster is backed up with PostgreSQL's own tools");
}

// The order goes through the log, so a node that is away carries it out on its return.
absl::StatusOr<size_t> Router::Purge(const std::function<bool()>& should_stop) {
  WHORL_ASSIGN_OR_RETURN(LedgerWrite order, LedgerWrite::Begin(*upkeep_ledger_));
  WHORL_RETURN_IF_ERROR(order.LockHead());
  order.OrderPurge();
  WHORL_RETURN_IF_ERROR(order.Commit());
  while (true) {
    WHORL_ASSIGN_OR_RETURN(const size_t awaited,
                           CountUnpurgedNodes(*upkeep_ledger_, order.head().purge_position));
    if (awaited == 0) break;
    if (should_stop()) return absl::CancelledError("the caller has gone");
    absl::SleepFor(kPurgePollPeriod);
  }
  // Last, since the nodes' older snapshots would have kept the rows.
  WHORL_RETURN_IF_ERROR(Vacuum(*upkeep_ledger_, absl::ZeroDuration()));
  return order.head().erasures;
}

absl::Status Router::Tidy(absl::Duration purge_after) {
  const absl::Duration period = std::min({kTidyPeriod, purge_after / 2, log_kept_});
  if (absl::AbsDuration(absl::Now() - last_tidied_) < period) return absl::OkStatus();
  last_tidied_ = absl::Now();
  if (stale_count_ == 0) {
    WHORL_ASSIGN_OR_RETURN(stale_count_,
                           CountStale(*upkeep_ledger_, samples().extractor_version()));
    stale_skipped_ = 0;
  }
  WHORL_RETURN_IF_ERROR(Prune(*upkeep_ledger_, log_kept_));
  return Vacuum(*upkeep_ledger_, purge_after);
}

absl::Status Router::Reextract() {
  if (stale_count_ == 0) return absl::OkStatus();
  WHORL_RETURN_IF_ERROR(CatchUp());
  WHORL_ASSIGN_OR_RETURN(
      const std::vector<SubjectKey> keys,
      ListStale(*upkeep_ledger_, samples().extractor_version(), stale_skipped_, RereadingSize()));
  const Rereading outcome = Reread(keys);
  if (!outcome.damage.ok()) stale_skipped_ += keys.size();
  // Other routers take their share, so the list may end first.
  if (outcome.is_done)
    stale_count_ = keys.empty() ? 0 : stale_count_ - std::min<size_t>(stale_count_, keys.size());
  return outcome.damage;
}

}  // namespace whorl
