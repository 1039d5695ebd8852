#ifndef WHORL_SERVER_GALLERY_REGISTRY_H_
#define WHORL_SERVER_GALLERY_REGISTRY_H_

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/gallery/gallery.h"
#include "server/gallery/sample_reader.h"
#include "server/gallery/write.h"
#include "server/gallery/write_group.h"
#include "storage/store.h"

namespace whorl {

inline constexpr size_t kMaxGalleries = 256;

// The store and the galleries in memory, kept in step. Thread-safe. Searches never wait for a
// write, and go on when the disk fails. Errors of the disk are the Store's.
class Registry {
 public:
  struct Options {
    Store::Options store;
    IndexOptions index = {};
    std::string sweep_matcher{kDefaultSweepMatcher};
    SampleReader::Options samples = {};
    // Told when an index table could not be saved or loaded, which costs only time at start-up.
    std::function<void(const absl::Status&)> on_table_error = nullptr;
  };

  // Returns when every subject is searchable. INVALID_ARGUMENT for bad options, before the disk is
  // touched; otherwise fails as Store::Open does, or with DATA_LOSS if any record is damaged.
  static absl::StatusOr<std::unique_ptr<Registry>> Open(const Options& options);

  // Empty names the default gallery. INVALID_ARGUMENT or NOT_FOUND if there is none of this name.
  absl::StatusOr<GalleryHandle> Find(const std::string& name) const;
  // By name.
  std::vector<GalleryHandle> galleries() const;

  // These three are durable on return, and fail as the RPCs of their names say.
  absl::StatusOr<GalleryHandle> CreateGallery(const std::string& name,
                                              const GallerySettings& settings);
  absl::StatusOr<GalleryHandle> UpdateGallery(const std::string& name,
                                              absl::FunctionRef<void(GallerySettings&)> change);
  absl::Status DeleteGallery(const std::string& name);

  // Performs `writes` in order. Those that succeed are durable and searchable on return, and one
  // that fails changes nothing. Concurrent calls share a sync of the log. A write that needs a
  // search is CANCELLED once `should_stop` says so.
  std::vector<WriteResult> Commit(
      std::vector<Write> writes, const std::function<bool()>& should_stop = [] { return false; });

  // Returns when no file holds anything that was deleted or replaced before the call, with the
  // number of such writes.
  absl::StatusOr<size_t> Purge();

  // Extracts the images of a few subjects again, if an older extractor read them. Each subject
  // records its progress, so a restart loses none. Not to be called twice at once.
  absl::Status Reextract();
  // The subjects that Reextract has yet to see.
  size_t stale_subjects() const { return stale_count_; }

  // Of all galleries together.
  Gallery::Stats stats() const;
  const SampleReader& samples() const { return samples_; }
  const std::string& index_name() const { return options_.index.name; }
  Store& store() { return *store_; }
  const Store& store() const { return *store_; }

 private:
  struct Ticket;
  using Galleries = std::map<GalleryNumber, std::shared_ptr<Gallery>>;

  Registry(const Options& options, const SweepMatcher& sweep_matcher, std::unique_ptr<Store> store);

  absl::Status Load();
  // Adds the keys of the subjects that have sweeps to `swept`.
  absl::StatusOr<std::shared_ptr<Gallery>> LoadGallery(const GalleryRecord& listed,
                                                       std::vector<SubjectKey>& swept);

  // Null if there is none.
  std::shared_ptr<Gallery> Numbered(GalleryNumber number) const;
  absl::Status StoreGalleries(const GalleryList& list) ABSL_EXCLUSIVE_LOCKS_REQUIRED(group_mutex_);

  // For a write that rests on more than its subject's record.
  WriteResult CommitAlone(Write& write, const std::function<bool()>& should_stop);
  std::vector<WriteResult> CommitTogether(std::span<Write> writes);
  void CommitGroup(std::span<Ticket* const> tickets);
  void Publish(std::map<SubjectKey, SubjectChange> changes);

  const Options options_;
  const SampleReader samples_;
  const std::unique_ptr<Store> store_;
  // Filled by Load. Reextract works from the back of the first `stale_count_`.
  std::vector<SubjectKey> stale_;
  std::atomic<size_t> stale_count_ = 0;

  // Changed under `group_mutex_` too.
  mutable absl::Mutex galleries_mutex_;
  Galleries galleries_ ABSL_GUARDED_BY(galleries_mutex_);

  absl::Mutex queue_mutex_;
  std::vector<Ticket*> queue_ ABSL_GUARDED_BY(queue_mutex_);
  bool has_leader_ ABSL_GUARDED_BY(queue_mutex_) = false;

  // Held from deciding a group until it is published.
  absl::Mutex group_mutex_;
  absl::Mutex purge_mutex_ ABSL_ACQUIRED_BEFORE(group_mutex_);
};

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_REGISTRY_H_
