#ifndef WHORL_CORE_SEARCH_SAVED_SEGMENTS_H_
#define WHORL_CORE_SEARCH_SAVED_SEGMENTS_H_

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/search/segment.h"
#include "core/search/table_store.h"

namespace whorl {

// The prints of each position, in ascending order of subject.
using PrintsByPosition = std::array<std::vector<OwnedPrint>, kLastPosition + 1>;

// Keeps a TableStore in step with a catalog's large segments. Only the index tables are saved, with
// a digest of the print in each slot: the prints themselves always come from the gallery's records,
// so a stale table can bring nobody back and hide nobody. Not thread-safe.
class SavedSegments {
 public:
  using ErrorHandler = std::function<void(const absl::Status&)>;

  // `store` may be null, and then nothing is saved.
  SavedSegments(TableStore* store, std::string index_signature, ErrorHandler on_error);

  // The saved segments that are sound and hold some of `prints`, which loses those. Call it first.
  std::vector<LiveSegment> Restore(PrintsByPosition& prints);

  // Saves one large segment that is not saved yet. False if there was none, or if that failed.
  bool SaveOne(std::span<const LiveSegment> segments);

  // Erases every table but those of `segments`.
  absl::Status EraseOthers(std::span<const LiveSegment> segments);

 private:
  struct Saved {
    uint64_t id;
    std::weak_ptr<const Segment> segment;
  };

  absl::Status Report(absl::Status status) const;

  TableStore* store_;
  std::string index_signature_;
  ErrorHandler on_error_;
  std::vector<Saved> saved_;
  uint64_t next_id_ = 1;
};

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_SAVED_SEGMENTS_H_
