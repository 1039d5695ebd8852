#include "core/search/leaders.h"

#include <algorithm>
#include <functional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/search/leaders.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Keeps up to twice as many as wanted. Each time it then drops half, the bar for the rest rises,
// and soon whole vectors of votes fall below it.
std::vector<uint16_t> Leaders(std::span<const uint32_t> votes, const LiveSegment& segment,
                              size_t count) {
  std::vector<uint64_t> kept;  // A vote above its slot.
  kept.reserve(std::min(2 * count, votes.size()));
  uint32_t bar = 0;
  const auto keep_best = [&] {
    std::nth_element(kept.begin(), kept.begin() + (count - 1), kept.end(), std::greater());
    kept.resize(count);
    bar = kept.back() >> 16;
  };

  const hn::ScalableTag<uint32_t> words;
  for (size_t first = 0; first < votes.size(); first += hn::Lanes(words)) {
    const size_t end = std::min(first + hn::Lanes(words), votes.size());
    if (end < votes.size() &&
        hn::AllFalse(words, hn::LoadU(words, &votes[first]) > hn::Set(words, bar))) {
      continue;
    }
    for (size_t slot = first; slot < end; ++slot) {
      if (votes[slot] <= bar || !segment.IsLive(slot)) continue;
      kept.push_back(uint64_t{votes[slot]} << 16 | slot);
      if (kept.size() == 2 * count) keep_best();
    }
  }
  if (kept.size() > count) keep_best();
  std::ranges::sort(kept, std::greater());
  return {kept.begin(), kept.end()};
}

}  // namespace whorl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl {

HWY_EXPORT(Leaders);

std::vector<uint16_t> Leaders(std::span<const uint32_t> votes, const LiveSegment& segment,
                              size_t count) {
  return HWY_DYNAMIC_DISPATCH(Leaders)(votes, segment, count);
}

}  // namespace whorl
#endif
