#ifndef WHORL_CORE_SEARCH_CATALOG_H_
#define WHORL_CORE_SEARCH_CATALOG_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <thread>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "core/index/index_options.h"
#include "core/minutiae/finger.h"
#include "core/search/saved_segments.h"
#include "core/search/search_options.h"
#include "core/search/segment.h"
#include "core/search/table_store.h"

namespace whorl {

// The fingers of a gallery, in memory and searchable. Thread-safe. A search reads a snapshot of
// immutable segments, so it never waits for a writer. A background thread merges small segments,
// rebuilds those with many removed prints, and saves the tables of large ones.
class Catalog {
 public:
  struct Options {
    IndexOptions index;
    // Optional; must outlive the catalog.
    TableStore* tables = nullptr;
    // Told when a table could not be saved, loaded or erased. Searches are not affected.
    std::function<void(const absl::Status&)> on_table_error = nullptr;
  };

  // Makes `subject` have exactly `fingers`; none removes it.
  struct Change {
    SubjectKey subject;
    std::vector<Finger> fingers;
  };

  struct Stats {
    size_t subjects = 0;
    size_t fingers = 0;
    size_t segments = 0;
    size_t memory_bytes = 0;
  };

  // Makes a catalog of subjects that are stored elsewhere.
  class Loader {
   public:
    // INVALID_ARGUMENT for bad index options.
    static absl::StatusOr<Loader> Create(Options options);

    // Once for each subject.
    void Add(SubjectKey subject, std::span<const Finger> fingers);

    // Loads the saved tables that still fit, and derives the rest.
    std::unique_ptr<Catalog> Finish() &&;

   private:
    struct Label {
      SubjectKey subject;
      Position position;
    };

    explicit Loader(std::unique_ptr<Catalog> catalog) : catalog_(std::move(catalog)) {}

    std::unique_ptr<Catalog> catalog_;
    PrintList prints_;
    BigVector<Label> labels_;
    size_t subjects_ = 0;
  };

  // An empty catalog.
  static absl::StatusOr<std::unique_ptr<Catalog>> Create(Options options);

  ~Catalog();

  // All of `changes`, which name distinct subjects, become visible at once, before this returns.
  void Apply(std::span<const Change> changes);

  // CANCELLED if `options.should_stop` said so. The options must be within their ranges.
  absl::StatusOr<SearchResult> Search(std::span<const Finger> probe,
                                      const SearchOptions& options) const;

  // Returns once no table, in memory or saved, holds anything of a finger removed before the call.
  absl::Status Purge();

  // Does now whatever the background thread has left to do.
  void Settle();

  Stats stats() const;

 private:
  Catalog(std::unique_ptr<Index> index, Options options);

  std::shared_ptr<const Snapshot> snapshot() const;
  void Publish(Snapshot next) ABSL_EXCLUSIVE_LOCKS_REQUIRED(write_mutex_);

  void KeepUp();
  // Each does one piece of upkeep, or returns false if there is none.
  bool Tidy();
  bool TidyAtLeisure();
  void Merge(std::span<const LiveSegment> sources) ABSL_EXCLUSIVE_LOCKS_REQUIRED(upkeep_mutex_);

  const std::unique_ptr<const Index> index_;

  // Held through a merge, so that its indexed sources can be changed by nothing but removals.
  absl::Mutex upkeep_mutex_ ABSL_ACQUIRED_BEFORE(write_mutex_);
  SavedSegments saved_ ABSL_GUARDED_BY(upkeep_mutex_);

  // Held while the next snapshot is made from the current one.
  absl::Mutex write_mutex_ ABSL_ACQUIRED_BEFORE(mutex_);

  mutable absl::Mutex mutex_;
  std::shared_ptr<const Snapshot> snapshot_ ABSL_GUARDED_BY(mutex_);
  bool changed_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Time leisure_from_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;

  std::jthread upkeep_;
};

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_CATALOG_H_
