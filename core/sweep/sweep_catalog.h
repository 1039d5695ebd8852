#ifndef WHORL_CORE_SWEEP_SWEEP_CATALOG_H_
#define WHORL_CORE_SWEEP_SWEEP_CATALOG_H_

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "core/minutiae/finger.h"
#include "core/search/search_options.h"
#include "core/sweep/sweep_matcher.h"

namespace whorl {

struct ProbeSweep {
  Position position = kUnknownPosition;
  std::unique_ptr<SweepProbe> probe;
};

struct EnrolledSweep {
  Position position = kUnknownPosition;
  std::string features;  // SweepReference::features.
};

struct SweepVerdict {
  SweepMatch match;      // Of the best pair; its score allows for the number of pairs tried.
  size_t reference = 0;  // That pair's index among the enrolled sweeps.
};

// Compares sweeps of one person with those of one subject, pair by pair where positions allow.
// FAILED_PRECONDITION with the cause if nothing is enrolled or no pair's sensors can be compared;
// INVALID_ARGUMENT if no two positions may be the same finger.
absl::StatusOr<SweepVerdict> VerifySweeps(std::span<const ProbeSweep> probes,
                                          std::span<const EnrolledSweep> enrolled);

// The signatures of a gallery's sweeps, in memory and searchable. Thread-safe. A search reads a
// snapshot, and never holds up a writer.
class SweepCatalog {
 public:
  struct Entry {
    Position position = kUnknownPosition;
    std::string signature;  // SweepReference::signature.
  };
  // Makes `subject` have exactly `sweeps`; none removes it.
  struct Change {
    SubjectKey subject = 0;
    std::vector<Entry> sweeps;
  };
  struct Stats {
    size_t subjects = 0;
    size_t sweeps = 0;
    size_t memory_bytes = 0;
  };
  // Reads a subject's sweeps from storage; none if it has gone since. Called from several threads.
  using Fetch = std::function<absl::StatusOr<std::vector<EnrolledSweep>>(SubjectKey)>;

  // All of `changes` become visible at once, before this returns.
  void Apply(std::vector<Change> changes);

  // Screens every signature, glances at the better subjects' features and gives the best few dozen,
  // or all if options.exhaustive, to VerifySweeps. The probes carry their own limit of rotation.
  // CANCELLED if options.should_stop said so; FAILED_PRECONDITION if there are sweeps at the
  // probes' positions, but none from a comparable sensor; or `fetch`'s error.
  absl::StatusOr<SearchResult> Search(std::span<const ProbeSweep> probes,
                                      const SearchOptions& options, const Fetch& fetch) const;

  Stats stats() const;

 private:
  // Subjects are spread over shards that are copied on write, so that a change copies few pointers.
  static constexpr size_t kShards = 256;
  using Shard = std::vector<std::shared_ptr<const Change>>;
  using Snapshot = std::array<std::shared_ptr<const Shard>, kShards>;

  mutable absl::Mutex mutex_;
  Snapshot shards_ ABSL_GUARDED_BY(mutex_);
  Stats stats_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace whorl

#endif  // WHORL_CORE_SWEEP_SWEEP_CATALOG_H_
