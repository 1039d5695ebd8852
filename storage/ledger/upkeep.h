#ifndef WHORL_STORAGE_LEDGER_UPKEEP_H_
#define WHORL_STORAGE_LEDGER_UPKEEP_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "storage/ledger/ledger.h"

// What a ledger needs from time to time. Any number of routers may do these at once.

namespace whorl {

// Drops the commits that are older than `log_kept`, and the receipts that have served their day.
absl::Status Prune(const Ledger& ledger, absl::Duration log_kept);

// Frees the space of deleted and replaced rows, if the oldest is at least of `age`.
absl::Status Vacuum(const Ledger& ledger, absl::Duration age);

// Shows a node's buckets and the last purge order that it has carried out, in pg_stat_activity, for
// as long as it is connected.
absl::Status ShowNode(postgres::Connection& connection, Buckets buckets, int64_t purged_position);
// The connected nodes that have yet to carry out the purge that was ordered at `position`.
absl::StatusOr<size_t> CountUnpurgedNodes(const Ledger& ledger, int64_t position);

// The subjects with an image that an extractor before `version` read.
absl::StatusOr<size_t> CountStale(const Ledger& ledger, uint32_t version);
absl::StatusOr<std::vector<SubjectKey>> ListStale(const Ledger& ledger, uint32_t version,
                                                  size_t skipped, size_t count);

// Whether a commit waits for a standby.
absl::StatusOr<bool> IsReplicated(const Ledger& ledger);

}  // namespace whorl

#endif  // WHORL_STORAGE_LEDGER_UPKEEP_H_
