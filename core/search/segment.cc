#include "core/search/segment.h"

#include <algorithm>

namespace whorl {

std::shared_ptr<const Segment> Segment::Build(Position position, std::span<const OwnedPrint> prints,
                                              const Index& index, WorkerPool& pool) {
  auto segment = std::make_shared<Segment>();
  segment->position = position;
  size_t minutiae = 0;
  for (const OwnedPrint& owned : prints) minutiae += owned.print.size();
  segment->subjects.reserve(prints.size());
  segment->prints.Reserve(prints.size(), minutiae);
  for (const OwnedPrint& owned : prints) {
    segment->subjects.push_back(owned.subject);
    segment->prints.Append(owned.print);
  }
  if (prints.size() >= kMinIndexedPrints) {
    segment->table = PostingTable::Build(index, segment->prints, pool);
  }
  return segment;
}

size_t Segment::memory_bytes() const {
  return size() * sizeof(SubjectKey) + prints.memory_bytes() + (table ? table->memory_bytes() : 0);
}

std::pair<size_t, size_t> Segment::SlotsOf(SubjectKey subject) const {
  // Keys grow with time, so most segments need no search.
  if (subject < subjects.front() || subject > subjects.back()) return {0, 0};
  const auto [first, last] = std::ranges::equal_range(subjects, subject);
  return {first - subjects.begin(), last - subjects.begin()};
}

void LiveSegment::Remove(std::span<const size_t> slots) {
  if (slots.empty()) return;
  std::vector<uint16_t> added(slots.begin(), slots.end());
  std::ranges::sort(added);
  std::vector<uint16_t> all(removed_count() + added.size());
  std::ranges::merge(removed(), added, all.begin());
  removed_ = std::make_shared<const std::vector<uint16_t>>(std::move(all));
}

std::vector<LiveSegment> BuildSegments(Position position, std::span<const OwnedPrint> prints,
                                       const Index& index, WorkerPool& pool) {
  std::vector<LiveSegment> segments;
  while (!prints.empty()) {
    const size_t count = std::min(prints.size(), PostingTable::kMaxPrints);
    segments.emplace_back(Segment::Build(position, prints.first(count), index, pool));
    prints = prints.subspan(count);
  }
  return segments;
}

}  // namespace whorl
