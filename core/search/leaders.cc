#include "core/search/leaders.h"

#include <algorithm>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/search/leaders.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "core/base/compress-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A vote, and how many are higher.
struct Bar {
  uint32_t vote;
  size_t above;
};

Bar BarAt(uint32_t bar, std::span<const uint32_t> votes) {
  uint32_t above = 0;
  for (const uint32_t vote : votes) above += vote > bar ? 1 : 0;
  return {bar, above};
}

std::vector<uint32_t> PlacesAbove(Bar bar, std::span<const uint32_t> votes) {
  const hn::ScalableTag<uint32_t> words;
  std::vector<uint32_t> places(bar.above + hn::Lanes(words));
  size_t found = 0;
  uint32_t place = 0;
  for (; place + hn::Lanes(words) <= votes.size(); place += hn::Lanes(words)) {
    const auto above = hn::LoadU(words, &votes[place]) > hn::Set(words, bar.vote);
    found += StoreChosen(words, hn::Iota(words, 0) + hn::Set(words, place), above, &places[found]);
  }
  for (; place < votes.size(); ++place) {
    if (votes[place] > bar.vote) places[found++] = place;
  }
  places.resize(found);
  return places;
}

}  // namespace

// Counting votes is so much quicker than moving them that a bisection beats a selection.
std::vector<uint32_t> Leaders(std::span<const uint32_t> votes, size_t count) {
  Bar low = BarAt(0, votes);
  if (low.above <= count) return PlacesAbove(low, votes);
  uint32_t any_bits = 0;
  for (const uint32_t vote : votes) any_bits |= vote;
  Bar high = {any_bits, 0};
  while (high.vote - low.vote > 1 && low.above - high.above > count / 16) {
    const Bar middle = BarAt(std::midpoint(low.vote, high.vote), votes);
    (middle.above > count ? low : high) = middle;
  }
  std::vector<uint32_t> places = PlacesAbove(low, votes);
  auto spare = static_cast<ptrdiff_t>(count - high.above);
  std::erase_if(places, [&](uint32_t place) { return votes[place] <= high.vote && --spare < 0; });
  return places;
}

}  // namespace whorl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl {

HWY_EXPORT(Leaders);

std::vector<uint32_t> Leaders(std::span<const uint32_t> votes, size_t count) {
  return HWY_DYNAMIC_DISPATCH(Leaders)(votes, count);
}

}  // namespace whorl
#endif
