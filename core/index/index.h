#ifndef WHORL_CORE_INDEX_INDEX_H_
#define WHORL_CORE_INDEX_INDEX_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/index/index_options.h"
#include "core/minutiae/placement.h"
#include "core/minutiae/print.h"
#include "core/minutiae/print_list.h"

namespace whorl {

class PostingTable;

// What a print leaves in a table: a posting with `payload`, in the bucket that the highest bits of
// `hash` choose.
struct IndexEntry {
  uint32_t hash;
  uint16_t payload;
};

struct QueryOptions {
  float max_rotation_degrees = 180;
  // Scales the number of postings that an index reads, if it has a choice.
  float effort = 1;
};

struct VoteWork {
  uint64_t buckets_read = 0;
  uint64_t postings_read = 0;
};

// What a vote says beyond its rank.
struct Hint {
  Placement placement;
  float log2_odds;  // Rough, and comparable between tables.
};

// A probe, hashed. Thread-safe.
class Query {
 public:
  virtual ~Query() = default;

  // Sets `votes`, one for each of the `prints` that `table` was built from: the higher, the
  // likelier a mate, and 0 for no sign of one. Votes of different tables are not comparable. A
  // print may have been emptied since the table was built.
  virtual VoteWork Vote(const PostingTable& table, const PrintList& prints,
                        std::span<uint32_t> votes) const = 0;

  // Means something only if the index GivesHints.
  virtual Hint HintOf(uint32_t /*vote*/) const { return {}; }
};

// A locality-sensitive hashing scheme for prints. It holds no prints itself. Thread-safe.
class Index {
 public:
  // INVALID_ARGUMENT for an unknown name, a parameter out of range or a malformed codebook.
  static absl::StatusOr<std::unique_ptr<Index>> Create(const IndexOptions& options);

  virtual ~Index() = default;

  // Differs whenever the entries of a print would: a saved table is good under one signature only.
  virtual std::string Signature() const = 0;

  virtual bool GivesHints() const { return false; }

  virtual void AppendEntries(PrintView print, std::vector<IndexEntry>& entries) const = 0;

  // The query must not outlive the index.
  virtual std::unique_ptr<Query> Prepare(PrintView probe, const QueryOptions& options) const = 0;
};

}  // namespace whorl

#endif  // WHORL_CORE_INDEX_INDEX_H_
