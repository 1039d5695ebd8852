#ifndef WHORL_SERVER_GALLERY_LOCAL_REGISTRY_H_
#define WHORL_SERVER_GALLERY_LOCAL_REGISTRY_H_

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "core/search/catalog.h"
#include "core/sweep/sweep_catalog.h"
#include "server/gallery/registry.h"
#include "server/gallery/subject_ids.h"
#include "server/gallery/write_group.h"
#include "storage/store.h"

namespace whorl {

// The store and the galleries in memory, kept in step. Searches never wait for a write, and go on
// when the disk fails.
class LocalRegistry final : public Registry {
 public:
  struct Options {
    Store::Options store;
    IndexOptions index = {};
    std::string sweep_matcher{kDefaultSweepMatcher};
    SampleReader::Options samples = {};
    // Told when an index table could not be saved or loaded, which costs only time at start-up.
    std::function<void(const absl::Status&)> on_table_error = nullptr;
  };

  // Subjects as a cluster's ledger has them.
  struct Originals {
    GalleryList galleries;
    std::vector<StoredSubject> present;  // With their sweeps.
    std::vector<SubjectKey> deleted;
    std::string progress;  // Stored with them.
  };

  // Returns when every subject is searchable. INVALID_ARGUMENT for bad options, before the disk is
  // touched; otherwise fails as Store::Open does, or with DATA_LOSS if any record is damaged.
  static absl::StatusOr<std::unique_ptr<LocalRegistry>> Open(const Options& options);

  // Makes those subjects as they are there, in one commit, but keeps only what a search needs. It
  // is how a cluster's node writes, in place of Commit.
  absl::Status Mirror(Originals originals);

  Store& store() { return *store_; }
  const Store& store() const { return *store_; }

  bool is_remote() const override { return false; }
  absl::Status CatchUp() override { return absl::OkStatus(); }
  GalleryCounts CountsOf(GalleryNumber gallery) const override;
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
  void CancelUpkeep() override { store_->database().CancelScrubs(); }

 private:
  // One list of subjects, as it is held in memory.
  struct Gallery {
    explicit Gallery(TableFiles tables) : tables(std::move(tables)) {}

    TableFiles tables;
    SubjectIds ids;
    std::unique_ptr<Catalog> prints;
    SweepCatalog sweeps;
    // Held from a write's duplicate check until it is searchable, so that the next check finds it.
    absl::Mutex check_mutex;
  };
  using Galleries = std::map<GalleryNumber, std::shared_ptr<Gallery>>;

  LocalRegistry(const Options& options, const SweepMatcher& sweep_matcher,
                std::unique_ptr<Store> store);

  absl::Status Load();
  // Adds the keys of the subjects that have sweeps to `swept`.
  absl::StatusOr<std::shared_ptr<Gallery>> LoadGallery(GalleryNumber number,
                                                       std::vector<SubjectKey>& swept);
  Galleries loaded() const;
  // Null if there is none. It stays usable, and empty, even if it is deleted meanwhile.
  std::shared_ptr<Gallery> Numbered(GalleryNumber number) const;
  std::optional<SubjectKey> KeyOf(GalleryNumber gallery, const std::string& id) const;
  absl::StatusOr<StoredSubject> ReadRecord(const Store::Reader& reader, GalleryNumber gallery,
                                           const std::string& id) const;

  absl::Status ChangeGalleries(GalleryChange change) override;
  // The galleries that `list` lacks must be empty.
  absl::Status AdoptGalleries(GalleryList list) ABSL_EXCLUSIVE_LOCKS_REQUIRED(group_mutex_);

  absl::StatusOr<std::vector<WriteResult>> CommitGroup(std::span<Write* const> writes) override;
  absl::StatusOr<WriteResult> AttemptChecked(Write& write,
                                             const std::function<bool()>& should_stop) override;
  void Publish(SubjectChanges changes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(group_mutex_);

  const Options options_;
  const std::unique_ptr<Store> store_;

  // Filled by Load. Reextract works from the back of the first `stale_count_`.
  std::vector<SubjectKey> stale_;
  std::atomic<size_t> stale_count_ = 0;

  // Changed under `group_mutex_` too.
  mutable absl::Mutex galleries_mutex_;
  Galleries galleries_ ABSL_GUARDED_BY(galleries_mutex_);

  // Held from deciding a group until it is published.
  absl::Mutex group_mutex_;
  absl::Mutex purge_mutex_ ABSL_ACQUIRED_BEFORE(group_mutex_);
};

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_LOCAL_REGISTRY_H_
