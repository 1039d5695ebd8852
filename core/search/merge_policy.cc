#include "core/search/merge_policy.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace whorl {
namespace {

// So many segments of one tier merge into one of the next: a print is indexed at most five times on
// its way into a full segment, and a search meets at most three segments in each tier.
constexpr size_t kSegmentsPerMerge = 4;
constexpr size_t kNearlyFull = PostingTable::kMaxPrints / 8 * 7;
// A segment is rebuilt when one in so many of its prints is gone.
constexpr size_t kWasteRatio = 8;

// At leisure a segment is rebuilt to take in smaller ones that add at least one print in so many.
constexpr size_t kLeisurelyRatio = 16;

size_t Tier(const LiveSegment& segment) { return (std::bit_width(segment.live_count()) + 1) / 2; }

// The indexed segments of `position` that are not full, the largest first.
std::vector<LiveSegment> Growing(std::span<const LiveSegment> segments, Position position) {
  std::vector<LiveSegment> growing;
  for (const LiveSegment& segment : segments) {
    if (segment->position == position && segment->table && segment.live_count() < kNearlyFull) {
      growing.push_back(segment);
    }
  }
  std::ranges::sort(growing, std::greater(), &LiveSegment::live_count);
  return growing;
}

std::vector<LiveSegment> ChooseAmong(std::span<const LiveSegment> growing) {
  size_t prints = 0;
  for (size_t count = 1; count <= growing.size(); ++count) {
    prints += growing[count - 1].live_count();
    if (prints >= PostingTable::kMaxPrints) return {growing.begin(), growing.begin() + count};
  }
  for (auto first = growing.begin(); first != growing.end();) {
    const auto last = std::find_if(first, growing.end(), [&](const LiveSegment& segment) {
      return Tier(segment) != Tier(*first);
    });
    if (static_cast<size_t>(last - first) >= kSegmentsPerMerge) return {first, growing.end()};
    first = last;
  }
  return {};
}

}  // namespace

std::vector<LiveSegment> ChooseMerge(std::span<const LiveSegment> segments) {
  for (Position position = 0; position <= kLastPosition; ++position) {
    std::vector<LiveSegment> chosen = ChooseAmong(Growing(segments, position));
    if (!chosen.empty()) return chosen;
  }
  for (const LiveSegment& segment : segments) {
    if (segment->table && segment.removed_count() * kWasteRatio >= segment->size())
      return {segment};
  }
  return {};
}

std::vector<LiveSegment> ChooseLeisurelyMerge(std::span<const LiveSegment> segments) {
  for (Position position = 0; position <= kLastPosition; ++position) {
    const std::vector<LiveSegment> growing = Growing(segments, position);
    size_t smaller = 0;
    for (const LiveSegment& segment : growing) smaller += segment.live_count();
    for (auto first = growing.begin(); first != growing.end(); ++first) {
      smaller -= first->live_count();
      if (smaller * kLeisurelyRatio >= first->live_count()) return {first, growing.end()};
    }
  }
  return {};
}

}  // namespace whorl
