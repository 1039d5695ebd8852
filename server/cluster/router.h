#ifndef WHORL_SERVER_CLUSTER_ROUTER_H_
#define WHORL_SERVER_CLUSTER_ROUTER_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/cluster/shards.h"
#include "server/gallery/registry.h"
#include "storage/ledger/ledger.h"
#include "storage/ledger/ledger_write.h"

namespace whorl {

// The registry of a cluster. It keeps nothing itself: records are written to the ledger and read
// from there, and searches go to one replica of each shard.
class Router final : public Registry {
 public:
  struct Options {
    std::string database;
    Key key;
    Shards::Options shards;
    std::string sweep_matcher{kDefaultSweepMatcher};
    SampleReader::Options samples = {};
    // A node that is further behind than this reloads.
    absl::Duration log_kept = absl::Hours(24);
  };

  // INVALID_ARGUMENT for bad options; otherwise fails as Ledger::Open does. No node need be up.
  static absl::StatusOr<std::unique_ptr<Router>> Open(const Options& options);

  const Ledger& ledger() const { return *ledger_; }
  // As CatchUp last read it.
  std::shared_ptr<const Head> head() const;

  bool is_remote() const override { return true; }
  absl::Status CatchUp() override;
  GalleryCounts CountsOf(GalleryNumber gallery) const override {
    return head()->TallyOf(gallery).counts;
  }
  // Of one replica of each shard that answers.
  IndexInfo DescribeIndex() const override;
  absl::StatusOr<StoredSubject> ReadSubject(GalleryNumber gallery, const std::string& id,
                                            WithSamples samples) const override;
  absl::StatusOr<Page> ReadPage(const PageRequest& request) const override;
  absl::StatusOr<std::optional<std::string>> IdOf(SubjectKey key) const override;
  absl::StatusOr<Findings> Search(std::span<const GalleryNumber> galleries, const Probe& probe,
                                  const SearchOptions& options, Tolerance tolerance) const override;
  absl::StatusOr<Verdict> Verify(GalleryNumber gallery, const std::string& id, const Probe& probe,
                                 const CompareOptions& options) const override;
  absl::StatusOr<BackupInfo> Backup(const BackupPolicy& policy) override;
  absl::StatusOr<size_t> Purge(const std::function<bool()>& should_stop) override;
  absl::Status Tidy(absl::Duration purge_after) override;
  absl::Status Reextract() override;
  size_t stale_subjects() const override { return stale_count_; }
  void CancelUpkeep() override { upkeep_ledger_->Close(); }

 private:
  Router(const Options& options, const SweepMatcher& sweep_matcher, std::unique_ptr<Shards> shards,
         std::unique_ptr<Ledger> ledger, std::unique_ptr<Ledger> upkeep_ledger);

  node::Demand DemandFor(Mark commit) const;

  absl::Status ChangeGalleries(GalleryChange change) override;
  void PaceBulkWrites() override;
  absl::StatusOr<std::vector<WriteResult>> CommitGroup(std::span<Write* const> writes) override;
  absl::StatusOr<WriteResult> AttemptChecked(Write& write,
                                             const std::function<bool()>& should_stop) override;
  absl::StatusOr<std::vector<WriteResult>> CommitIn(LedgerWrite& transaction,
                                                    std::span<Write* const> writes) const;
  // Extends the duplicate check of `write`, whose search saw `searched`, to all that is committed.
  absl::Status CheckNewer(Write& write, Mark searched, const std::function<bool()>& should_stop);

  const absl::Duration log_kept_;
  const std::unique_ptr<Shards> shards_;
  const std::unique_ptr<Ledger> ledger_;
  // The same one over other connections, whose long statements can be given up alone.
  const std::unique_ptr<Ledger> upkeep_ledger_;

  mutable absl::Mutex mutex_;
  std::shared_ptr<const Head> head_ ABSL_GUARDED_BY(mutex_) = std::make_shared<Head>();
  // Counts of readings of the head. One runs at a time.
  uint64_t readings_begun_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t readings_ended_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Status last_reading_ ABSL_GUARDED_BY(mutex_);
  Mark last_paced_ ABSL_GUARDED_BY(mutex_);

  absl::Time last_tidied_ = absl::InfinitePast();
  std::atomic<size_t> stale_count_ = 0;
  size_t stale_skipped_ = 0;  // Passed over for damage, and so still listed.
};

}  // namespace whorl

#endif  // WHORL_SERVER_CLUSTER_ROUTER_H_
