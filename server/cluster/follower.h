#ifndef WHORL_SERVER_CLUSTER_FOLLOWER_H_
#define WHORL_SERVER_CLUSTER_FOLLOWER_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "server/gallery/local_registry.h"
#include "storage/ledger/ledger.h"
#include "storage/ledger/ledger_read.h"

namespace whorl {

// Keeps a node's registry in step with its buckets of the ledger, on a thread of its own. When the
// log cannot lead from what the node has to the present, it reloads: it goes through every subject,
// and rewrites those that differ. Thread-safe.
class Follower {
 public:
  struct Options {
    Buckets buckets;
    // A node is ready once it has caught up, and until it has to reload.
    std::function<void(bool is_ready)> on_readiness = [](bool) {};
    // Told the first of a run of failures. It goes on trying.
    std::function<void(const absl::Status&)> on_error = [](const absl::Status&) {};
  };

  struct State {
    bool is_ready = false;
    int64_t position = 0;
    // When it was last known to have every commit.
    absl::Time caught_up_at = absl::UnixEpoch();
    absl::Status fault;  // Of its last attempt to follow.
  };

  // FAILED_PRECONDITION if `registry` is a copy of another cluster. Both arguments outlive this.
  static absl::StatusOr<std::unique_ptr<Follower>> Start(Ledger& ledger, LocalRegistry& registry,
                                                         Options options);
  // Closes the ledger.
  ~Follower();

  const std::string& cluster_id() const { return ledger_.id(); }
  Buckets buckets() const { return options_.buckets; }
  State state() const;

  // Returns once `commit` is searchable. UNAVAILABLE after `patience`, and at once if the node is
  // not ready or cannot follow.
  absl::Status Await(Mark commit, absl::Duration patience);

 private:
  Follower(Ledger& ledger, LocalRegistry& registry, Options options, Progress progress);

  bool HasApplied(Mark commit) const ABSL_SHARED_LOCKS_REQUIRED(mutex_);

  void Run();
  // Copies a little, and returns whether that was all.
  absl::StatusOr<bool> Step();
  absl::StatusOr<Head> Glance();
  // Both read what is to be copied next, and move `progress` past it.
  absl::StatusOr<Changes> NextChanges(const LedgerRead& read, const Head& head, Progress& progress);
  absl::StatusOr<Changes> NextPage(const LedgerRead& read, Progress& progress) const;
  void NoteCaughtUp(const Head& head);
  void SetReady(bool is_ready);
  void ObeyPurgeOrder(const Head& head);

  Ledger& ledger_;
  LocalRegistry& registry_;
  const Options options_;

  // These three belong to the thread.
  Progress progress_;
  int64_t purged_position_ = 0;
  std::future<absl::StatusOr<int64_t>> purge_;

  mutable absl::Mutex mutex_;
  State state_ ABSL_GUARDED_BY(mutex_);
  // Of the last commits up to `state_.position`.
  std::deque<int64_t> tokens_ ABSL_GUARDED_BY(mutex_);
  bool is_awaited_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;

  std::jthread thread_;
};

}  // namespace whorl

#endif  // WHORL_SERVER_CLUSTER_FOLLOWER_H_
