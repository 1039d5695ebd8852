#ifndef WHORL_SERVER_GALLERY_GALLERY_H_
#define WHORL_SERVER_GALLERY_GALLERY_H_

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "core/search/catalog.h"
#include "core/sweep/sweep_catalog.h"
#include "server/gallery/sample_reader.h"
#include "server/gallery/subject_ids.h"
#include "server/gallery/write.h"
#include "server/gallery/write_group.h"
#include "storage/store.h"

namespace whorl {

// The enrolled subjects: the store and the catalogs in memory, kept in step. Thread-safe. Searches
// never wait for a write, and go on when the disk fails. Errors of the disk are the Store's.
class Gallery {
 public:
  struct Options {
    Store::Options store;
    IndexOptions index = {};
    std::string sweep_matcher{kDefaultSweepMatcher};
    SampleReader::Options samples = {};
    // Told when an index table could not be saved or loaded, which costs only time at start-up.
    std::function<void(const absl::Status&)> on_table_error = nullptr;
  };

  struct Match {
    std::string subject_id;
    float score = 0;
    bool is_match = false;
  };
  struct Matches {
    std::vector<Match> best_first;
    SearchWork work;
  };

  struct Subject {
    SubjectRecord record;
    std::vector<std::string> samples;  // For ParseStoredSample; empty unless asked for.
  };
  struct PageRequest {
    SubjectKey first = 0;
    size_t max_subjects = 0;
    // If set, samples are included, and a page ends before its subjects pass this size.
    std::optional<size_t> max_bytes = std::nullopt;
  };
  struct Page {
    std::vector<Subject> subjects;
    std::optional<SubjectKey> next;
  };

  struct Stats {
    size_t subjects = 0;
    size_t prints = 0;
    size_t sweeps = 0;
    size_t memory_bytes = 0;
    size_t stale_subjects = 0;  // That Reextract has yet to see.
  };

  // Returns when every subject is searchable. INVALID_ARGUMENT for bad options, before the disk is
  // touched; otherwise fails as Store::Open does, or with DATA_LOSS if any record is damaged.
  static absl::StatusOr<std::unique_ptr<Gallery>> Open(const Options& options);

  // Performs `writes` in order. Those that succeed are durable and searchable on return, and one
  // that fails changes nothing. Concurrent calls share a sync of the log.
  std::vector<WriteResult> Commit(std::vector<Write> writes);

  // Searches the prints with the probe's prints, and the sweeps with its sweeps. A subject gets the
  // better of its scores. Fails as Catalog::Search and SweepCatalog::Search do.
  absl::StatusOr<Matches> Identify(const Probe& probe, SearchOptions options) const;

  // These three are NOT_FOUND for an unknown subject, and the first two FAILED_PRECONDITION if it
  // has nothing of the probe's kind. The verdict's reference is an index in the record's fingers.
  absl::StatusOr<float> Verify(const std::string& id, std::span<const Finger> probe,
                               float max_rotation_degrees) const;
  absl::StatusOr<SweepVerdict> Verify(const std::string& id,
                                      std::span<const ProbeSweep> probe) const;
  absl::StatusOr<Subject> Get(const std::string& id, bool with_samples) const;

  // In the order of first enrolment.
  absl::StatusOr<Page> List(const PageRequest& request) const;

  // Returns when no file holds anything that was deleted or replaced before the call, with the
  // number of such writes.
  absl::StatusOr<size_t> Purge();

  // Extracts the images of a few subjects again, if an older extractor read them. Each subject
  // records its progress, so a restart loses none. Not to be called twice at once.
  absl::Status Reextract();

  Stats stats() const;
  const SampleReader& samples() const { return samples_; }
  const std::string& index_name() const { return index_name_; }
  Store& store() { return *store_; }

 private:
  struct Ticket;

  Gallery(const Options& options, const SweepMatcher& sweep_matcher, std::unique_ptr<Store> store);

  absl::Status Load(Catalog::Loader loader);
  void CommitGroup(std::span<Ticket* const> tickets);
  void Publish(std::map<SubjectKey, SubjectChange> changes);
  absl::StatusOr<std::pair<SubjectKey, SubjectRecord>> Find(const Store::Reader& reader,
                                                            const std::string& id) const;

  const std::string index_name_;
  const SampleReader samples_;
  const std::unique_ptr<Store> store_;
  SubjectIds ids_;
  std::unique_ptr<Catalog> prints_;
  SweepCatalog sweeps_;
  // Filled by Load. Reextract works from the back of the first `stale_count_`.
  std::vector<SubjectKey> stale_;
  std::atomic<size_t> stale_count_ = 0;

  absl::Mutex queue_mutex_;
  std::vector<Ticket*> queue_ ABSL_GUARDED_BY(queue_mutex_);
  bool has_leader_ ABSL_GUARDED_BY(queue_mutex_) = false;

  // Held from deciding a group until it is published.
  absl::Mutex group_mutex_;
  absl::Mutex purge_mutex_ ABSL_ACQUIRED_BEFORE(group_mutex_);
};

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_GALLERY_H_
