#ifndef WHORL_SERVER_GALLERY_REGISTRY_H_
#define WHORL_SERVER_GALLERY_REGISTRY_H_

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "server/gallery/findings.h"
#include "server/gallery/matching.h"
#include "server/gallery/sample_reader.h"
#include "server/gallery/write.h"
#include "storage/backups.h"
#include "storage/pages.h"

namespace whorl {

inline constexpr size_t kMaxGalleries = 256;

// The galleries and their subjects, as the API's handlers see them. The rules are here, and a
// subclass says where things are kept: LocalRegistry on this machine, and Router in a cluster.
// Thread-safe. Damage is DATA_LOSS, a full disk RESOURCE_EXHAUSTED and any other fault of the disk
// or the network UNAVAILABLE.
class Registry {
 public:
  // What holds the galleries in memory.
  struct IndexInfo {
    std::string name;
    std::map<GalleryNumber, size_t> memory_bytes = {};
  };

  virtual ~Registry() = default;

  const SampleReader& samples() const { return samples_; }

  // Whether its calls may wait for other machines.
  virtual bool is_remote() const = 0;
  // Once this has succeeded, every other method sees all writes that were acknowledged before it.
  virtual absl::Status CatchUp() = 0;

  // Galleries

  // Empty names the default gallery. INVALID_ARGUMENT or NOT_FOUND if there is none of this name.
  absl::StatusOr<GalleryRecord> Find(const std::string& name) const;
  // By name.
  std::vector<GalleryRecord> galleries() const;
  virtual GalleryCounts CountsOf(GalleryNumber gallery) const = 0;
  // Of all galleries together.
  GalleryCounts counts() const;
  virtual IndexInfo DescribeIndex() const = 0;

  // These three are durable on return, and fail as the RPCs of their names say.
  absl::StatusOr<GalleryRecord> CreateGallery(const std::string& name,
                                              const GallerySettings& settings);
  absl::StatusOr<GalleryRecord> UpdateGallery(const std::string& name,
                                              absl::FunctionRef<void(GallerySettings&)> change);
  absl::Status DeleteGallery(const std::string& name);

  // Subjects

  // NOT_FOUND for an unknown subject.
  virtual absl::StatusOr<StoredSubject> ReadSubject(GalleryNumber gallery, const std::string& id,
                                                    WithSamples samples) const = 0;
  virtual absl::StatusOr<Page> ReadPage(const PageRequest& request) const = 0;
  // None if the subject was deleted.
  virtual absl::StatusOr<std::optional<std::string>> IdOf(SubjectKey key) const = 0;

  // Performs `writes` in order. Those that succeed are durable on return and seen by every later
  // search. Concurrent calls share a sync of the log. A write that needs a search is CANCELLED once
  // `should_stop` says so.
  std::vector<WriteResult> Commit(
      std::vector<Write> writes, const std::function<bool()>& should_stop = [] { return false; });

  // Matching

  // Searches the prints with the probe's prints, and the sweeps with its sweeps. CANCELLED if
  // `options.should_stop` said so.
  virtual absl::StatusOr<Findings> Search(std::span<const GalleryNumber> galleries,
                                          const Probe& probe, const SearchOptions& options,
                                          Tolerance tolerance) const = 0;
  // NOT_FOUND for an unknown subject; otherwise as Judge.
  virtual absl::StatusOr<Verdict> Verify(GalleryNumber gallery, const std::string& id,
                                         const Probe& probe,
                                         const CompareOptions& options) const = 0;

  // Upkeep

  virtual absl::StatusOr<BackupInfo> Backup(const BackupPolicy& policy) = 0;
  // Returns when no data directory holds anything that was deleted or replaced before the call,
  // with the number of such writes.
  virtual absl::StatusOr<size_t> Purge(const std::function<bool()>& should_stop) = 0;
  // Does the chores that are due, such as a purge of what was deleted `purge_after` ago.
  virtual absl::Status Tidy(absl::Duration purge_after) = 0;
  // Extracts the images of a few subjects again, if an older extractor read them. Each subject
  // records its progress, so a restart loses none. Neither this nor Tidy is called twice at once.
  virtual absl::Status Reextract() = 0;
  // The subjects that Reextract has yet to see.
  virtual size_t stale_subjects() const = 0;
  // Makes the present and every later purge give up.
  virtual void CancelUpkeep() = 0;

 protected:
  // Edits `list`. No write takes place meanwhile, so `count_subjects` is exact.
  using GalleryChange = absl::FunctionRef<absl::Status(
      GalleryList& list, absl::FunctionRef<size_t(GalleryNumber)> count_subjects)>;

  Registry(std::string store_id, const SweepMatcher& sweep_matcher, SampleReader::Options samples);

  std::shared_ptr<const GalleryList> gallery_list() const;
  void SetGalleryList(GalleryList list);
  virtual absl::Status ChangeGalleries(GalleryChange change) = 0;

  // Waits, before a commit of many writes, until searches have nearly caught up with earlier ones.
  virtual void PaceBulkWrites() {}
  // Decides `writes` as one WriteGroup and stores them, unless the first is a dry run. An error is
  // that of them all.
  virtual absl::StatusOr<std::vector<WriteResult>> CommitGroup(std::span<Write* const> writes) = 0;
  // As Attempt, but no other checked write of the gallery escapes this one's duplicate check.
  virtual absl::StatusOr<WriteResult> AttemptChecked(Write& write,
                                                     const std::function<bool()>& should_stop) = 0;
  // Does the groundwork of `write`, and commits it.
  absl::StatusOr<WriteResult> Attempt(Write& write, const std::function<bool()>& should_stop);

  struct Rereading {
    bool is_done = true;  // If not, the same subjects are worth another try.
    absl::Status damage;  // Of one that was passed over.
  };
  // How many subjects to reread at once.
  static size_t RereadingSize();
  Rereading Reread(std::span<const SubjectKey> subjects);

 private:
  struct Ticket;

  // For a write that rests on more than its subject's record.
  WriteResult CommitAlone(Write& write, const std::function<bool()>& should_stop);
  std::vector<WriteResult> CommitTogether(std::span<Write> writes);
  void Lead(std::span<Ticket* const> tickets);

  const std::string store_id_;
  const SampleReader samples_;

  mutable absl::Mutex list_mutex_;
  std::shared_ptr<const GalleryList> list_ ABSL_GUARDED_BY(list_mutex_);

  absl::Mutex queue_mutex_;
  std::vector<Ticket*> queue_ ABSL_GUARDED_BY(queue_mutex_);
  bool has_leader_ ABSL_GUARDED_BY(queue_mutex_) = false;
};

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_REGISTRY_H_
