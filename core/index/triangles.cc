#include "core/index/triangles.h"

#include <algorithm>
#include <bitset>
#include <limits>

#include "core/base/random.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/index/triangles.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The line between closer minutiae has no firm angle.
constexpr float kShortestSidePx = 8;
constexpr int kNeighbours = 14;
constexpr int32_t kNoNeighbour = std::numeric_limits<int32_t>::max();

// [rank][minutia]: a neighbour's squared distance above its index in the lowest byte.
using Neighbours = std::array<std::array<int32_t, kMaxMinutiae + 1>, kNeighbours>;

// Each lane is a minutia, and keeps its nearest neighbours in order in a column of registers.
void FindNeighbours(PrintView print, Neighbours& neighbours) {
  const hn::CappedTag<float, 16> floats;
  const hn::RebindToSigned<decltype(floats)> ints;
  std::array<float, kMaxMinutiae + 1> xs{};
  std::array<float, kMaxMinutiae + 1> ys{};
  for (size_t i = 0; i < print.size(); ++i) {
    xs[i] = static_cast<float>(print[i].x());
    ys[i] = static_cast<float>(print[i].y());
  }
  for (size_t i = 0; i < print.size(); i += hn::Lanes(floats)) {
    const auto x = hn::LoadU(floats, &xs[i]);
    const auto y = hn::LoadU(floats, &ys[i]);
    std::array<hn::Vec<decltype(ints)>, kNeighbours> nearest;
    nearest.fill(hn::Set(ints, kNoNeighbour));
    for (size_t k = 0; k < print.size(); ++k) {
      const auto dx = hn::Set(floats, xs[k]) - x;
      const auto dy = hn::Set(floats, ys[k]) - y;
      const auto squared = hn::MulAdd(dx, dx, dy * dy);
      const auto too_close = squared < hn::Set(floats, kShortestSidePx * kShortestSidePx);
      auto entering = hn::IfThenElse(
          hn::RebindMask(ints, too_close), hn::Set(ints, kNoNeighbour),
          hn::ShiftLeft<8>(hn::ConvertTo(ints, squared)) | hn::Set(ints, static_cast<int32_t>(k)));
      for (auto& held : nearest) {
        const auto leaving = hn::Max(held, entering);
        held = hn::Min(held, entering);
        entering = leaving;
      }
    }
    for (int rank = 0; rank < kNeighbours; ++rank) {
      hn::StoreU(nearest[rank], ints, &neighbours[rank][i]);
    }
  }
}

}  // namespace

std::vector<Triangle> LocalTriangles(PrintView print, int most) {
  Neighbours neighbours;
  FindNeighbours(print, neighbours);

  // Each corner may propose a triangle. A sum names it whatever the order of its corners; the few
  // triangles that are lost to equal sums do not matter.
  std::array<uint16_t, kMaxMinutiae> names;
  for (size_t i = 0; i < print.size(); ++i) names[i] = static_cast<uint16_t>(Mix(i + 1));
  std::bitset<1 << 16> taken;

  std::vector<Triangle> triangles(most + print.size());
  int count = 0;
  for (int far = 1; far < kNeighbours && count < most; ++far) {
    for (int near = 0; near < far && count < most; ++near) {
      for (size_t centre = 0; centre < print.size(); ++centre) {
        if (neighbours[far][centre] == kNoNeighbour) continue;
        const Triangle triangle = {static_cast<uint8_t>(centre),
                                   static_cast<uint8_t>(neighbours[near][centre]),
                                   static_cast<uint8_t>(neighbours[far][centre])};
        const auto name =
            static_cast<uint16_t>(names[triangle[0]] + names[triangle[1]] + names[triangle[2]]);
        triangles[count] = triangle;
        count += taken[name] ? 0 : 1;
        taken[name] = true;
      }
    }
  }
  triangles.resize(std::min(count, most));
  return triangles;
}

}  // namespace whorl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl {

HWY_EXPORT(LocalTriangles);

std::vector<Triangle> LocalTriangles(PrintView print, int most) {
  return HWY_DYNAMIC_DISPATCH(LocalTriangles)(print, most);
}

}  // namespace whorl
#endif
