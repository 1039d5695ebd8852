#ifndef WHORL_STORAGE_LEDGER_LOG_H_
#define WHORL_STORAGE_LEDGER_LOG_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "storage/pages.h"
#include "storage/records.h"

// The terms of a cluster's log.

namespace whorl {

// A subject's id puts it in one of so many buckets, for good.
inline constexpr int kBuckets = 1024;

// A range of buckets.
struct Buckets {
  // Those of shard `shard`, from 0, of `shards`, which are at most kBuckets.
  static Buckets OfShard(int shard, int shards) {
    return {shard * kBuckets / shards, (shard + 1) * kBuckets / shards - 1};
  }

  // Their part of all subjects.
  float part() const { return static_cast<float>(last - first + 1) / kBuckets; }

  friend bool operator==(const Buckets&, const Buckets&) = default;

  int first = 0;
  int last = kBuckets - 1;
};

// Names a commit. Positions count commits in their order, without gaps. A database that is
// restored, or loses an unacknowledged commit in a failover, gives positions out again; the random
// token tells those apart.
struct Mark {
  int64_t position = 0;
  int64_t token = 0;

  friend bool operator==(const Mark&, const Mark&) = default;
};

struct Tally {
  SubjectKey next_key = 0;
  GalleryCounts counts = {};
};

// The cluster as its newest commit left it.
struct Head {
  Tally TallyOf(GalleryNumber gallery) const;

  Mark mark;
  GalleryList galleries;
  std::map<GalleryNumber, Tally> tallies;
  int64_t purge_position = 0;  // Of the last commit that told the nodes to purge.
  size_t erasures = 0;         // Since the database was last purged.
};

// Some consecutive commits, and the subjects whose fingers they changed, as those are now.
struct Changes {
  std::vector<Mark> commits;
  std::vector<StoredSubject> present;  // With their sweeps.
  std::vector<SubjectKey> deleted;
};

// How far a node has come in copying its buckets.
struct Progress {
  std::string cluster_id;
  Buckets buckets;
  // Every change up to here is copied.
  int64_t position = 0;
  // The head when the node last read, since what it copied may be as new as that.
  Mark witness;
  // Set while it copies every subject: the key that it has come to.
  std::optional<SubjectKey> reload_from;
};

// The decoders give DATA_LOSS for anything that an encoder cannot have written.

// The galleries and tallies of `head`.
std::string EncodeRegister(const Head& head);
absl::Status DecodeRegister(std::string_view bytes, Head& head);

std::string EncodeProgress(const Progress& progress);
absl::StatusOr<Progress> DecodeProgress(const std::string& bytes);

}  // namespace whorl

#endif  // WHORL_STORAGE_LEDGER_LOG_H_
