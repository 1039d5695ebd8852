// What the extractor's kernels share.

// Highway includes this once for each target, so the guard toggles.
#if defined(WHORL_CORE_EXTRACT_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef WHORL_CORE_EXTRACT_LANES_INL_H_
#undef WHORL_CORE_EXTRACT_LANES_INL_H_
#else
#define WHORL_CORE_EXTRACT_LANES_INL_H_
#endif

#include "core/extract/plane.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::extract::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, kMaxLanes>;
using Floats = hn::Vec<FloatTag>;
inline constexpr FloatTag kFloats;
inline constexpr int kLanes = hn::MaxLanes(kFloats);

HWY_INLINE Floats All(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Floats Get(const float* values) { return hn::LoadU(kFloats, values); }
HWY_INLINE void Put(Floats lanes, float* values) { hn::StoreU(lanes, kFloats, values); }
HWY_INLINE float Sum(Floats lanes) { return hn::GetLane(hn::SumOfLanes(kFloats, lanes)); }
HWY_INLINE Floats Positive(Floats lanes) { return hn::Max(lanes, All(0)); }
// Never zero, so that it may divide.
HWY_INLINE Floats Length(Floats x, Floats y) {
  return hn::Sqrt(hn::MulAdd(x, x, hn::MulAdd(y, y, All(1e-12F))));
}

// A plane of `function` of the values at each place in the others.
template <typename Function, typename... Planes>
HWY_INLINE Plane Map(Function function, const Plane& first, const Planes&... others) {
  Plane out(first.width(), first.height());
  for (int y = 0; y < out.height(); ++y) {
    for (int x = 0; x < out.width(); x += kLanes) {
      Put(function(Get(first[y] + x), Get(others[y] + x)...), out[y] + x);
    }
    out.ClearTail(y);
  }
  return out;
}

}  // namespace whorl::extract::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
