#ifndef WHORL_CORE_SEARCH_SEGMENT_H_
#define WHORL_CORE_SEARCH_SEGMENT_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/base/big_vector.h"
#include "core/base/worker_pool.h"
#include "core/index/index.h"
#include "core/index/posting_table.h"
#include "core/minutiae/finger.h"
#include "core/minutiae/print_list.h"
#include "core/search/search_options.h"

namespace whorl {

// A subject's print, kept elsewhere.
struct OwnedPrint {
  SubjectKey subject;
  PrintView print;
};

// Up to 65,536 prints of one finger position and their index table. Immutable once shared. A
// print's slot is its place here, in ascending order of subject.
struct Segment {
  // Fewer prints than this are quicker to screen one by one than to index.
  static constexpr size_t kMinIndexedPrints = 128;

  // Copies `prints`, which are in ascending order of subject.
  static std::shared_ptr<const Segment> Build(Position position, std::span<const OwnedPrint> prints,
                                              const Index& index, WorkerPool& pool);

  size_t size() const { return subjects.size(); }
  size_t memory_bytes() const;
  // The first of the subject's slots, and the one past its last.
  std::pair<size_t, size_t> SlotsOf(SubjectKey subject) const;

  Position position = kUnknownPosition;
  BigVector<SubjectKey> subjects;
  PrintList prints;
  std::optional<PostingTable> table;
};

// A segment, less the prints that were removed from it up to some moment. Cheap to copy.
class LiveSegment {
 public:
  explicit LiveSegment(std::shared_ptr<const Segment> segment) : segment_(std::move(segment)) {}

  const Segment& operator*() const { return *segment_; }
  const Segment* operator->() const { return segment_.get(); }
  const std::shared_ptr<const Segment>& shared() const { return segment_; }

  // The slots of the removed prints, in ascending order.
  std::span<const uint16_t> removed() const {
    return removed_ ? std::span(*removed_) : std::span<const uint16_t>();
  }
  bool IsLive(size_t slot) const { return !std::ranges::binary_search(removed(), slot); }
  size_t removed_count() const { return removed().size(); }
  size_t live_count() const { return segment_->size() - removed_count(); }

  // The slots must be live. Other copies are not affected.
  void Remove(std::span<const size_t> slots);

 private:
  std::shared_ptr<const Segment> segment_;
  std::shared_ptr<const std::vector<uint16_t>> removed_;
};

// A catalog at one moment.
struct Snapshot {
  std::vector<LiveSegment> segments;
  size_t subjects = 0;
};

// Cuts `prints`, which are in ascending order of subject, into as few segments as hold them.
std::vector<LiveSegment> BuildSegments(Position position, std::span<const OwnedPrint> prints,
                                       const Index& index, WorkerPool& pool);

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_SEGMENT_H_
