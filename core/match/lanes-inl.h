// What the matcher's kernels share: vectors of floats and of complex numbers. A point is a complex
// number, and so is a rotation, which acts by multiplication.

// Highway includes this once for each target, so the guard toggles.
#if defined(WHORL_CORE_MATCH_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef WHORL_CORE_MATCH_LANES_INL_H_
#undef WHORL_CORE_MATCH_LANES_INL_H_
#else
#define WHORL_CORE_MATCH_LANES_INL_H_
#endif

#include <bit>
#include <cstdint>

#include "core/match/points.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, kMaxLanes>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
inline constexpr FloatTag kFloats;
inline constexpr IntTag kInts;
inline constexpr int kLanes = hn::MaxLanes(kFloats);

HWY_INLINE Floats All(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Ints AllInts(int32_t value) { return hn::Set(kInts, value); }
HWY_INLINE Floats Get(const Column<float>& column, int i) { return hn::Load(kFloats, &column[i]); }
HWY_INLINE void Put(Floats value, Column<float>& column, int i) {
  hn::Store(value, kFloats, &column[i]);
}
HWY_INLINE float Sum(Floats values) { return hn::GetLane(hn::SumOfLanes(kFloats, values)); }
HWY_INLINE Floats Positive(Floats values) { return hn::Max(values, All(0)); }
// The nearest integer to a value below 2^22, without a conversion's check for overflow.
HWY_INLINE Ints Whole(Floats values) {
  const Floats shift = All(0x1.8p23F);
  return hn::BitCast(kInts, values + shift) - hn::BitCast(kInts, shift);
}
// Which of the lanes that start at index `i` lie below `count`.
HWY_INLINE auto Below(int count, int i) { return hn::Lt(hn::Iota(kFloats, i), All(count)); }

// The hardware's estimates differ between CPUs. One Newton step makes them agree to within
// rounding, and is still faster than dividing.
HWY_INLINE Floats Reciprocal(Floats x) {
  const Floats estimate = hn::ApproximateReciprocal(x);
  return estimate * hn::NegMulAdd(x, estimate, All(2));
}
HWY_INLINE Floats ReciprocalSqrt(Floats x) {
  const Floats estimate = hn::ApproximateReciprocalSqrt(x);
  return estimate * hn::NegMulAdd(All(0.5F) * x * estimate, estimate, All(1.5F));
}

// Within 0.06 of log2(x): a float's bits, read as an integer, are nearly its logarithm.
HWY_INLINE Floats RoughLog2(Floats x) {
  return hn::MulAdd(hn::ConvertTo(kFloats, hn::BitCast(kInts, x)), All(0x1p-23F), All(-126.96F));
}

// A bell curve over a squared distance: 1 at 0, falling smoothly to 0 at `reach`.
HWY_INLINE Floats Bell(Floats squared, float reach) {
  const Floats root = Positive(hn::NegMulAdd(squared, All(1 / (reach * reach)), All(1)));
  return root * root;
}

// Puts a minutia's index in the lowest bits of a float, so that Min or Max also finds who won.
HWY_INLINE Floats Tagged(Floats value, Ints index) {
  return hn::BitCast(kFloats, hn::OrAnd(index, hn::BitCast(kInts, value), AllInts(~0xff)));
}
HWY_INLINE int TagOf(float tagged) { return std::bit_cast<int32_t>(tagged) & 0xff; }

struct Complex {
  Floats re, im;
};

HWY_INLINE Complex All(float re, float im) { return {All(re), All(im)}; }
HWY_INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
HWY_INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
HWY_INLINE Complex operator*(Complex a, Floats b) { return {a.re * b, a.im * b}; }
HWY_INLINE Floats Dot(Complex a, Complex b) { return hn::MulAdd(a.re, b.re, a.im * b.im); }
HWY_INLINE Floats Norm(Complex a) { return Dot(a, a); }
HWY_INLINE Complex operator*(Complex a, Complex b) {
  return {hn::MulSub(a.re, b.re, a.im * b.im), hn::MulAdd(a.re, b.im, a.im * b.re)};
}
// `a` times the conjugate of `b`: for a unit `b`, `a` as seen along it.
HWY_INLINE Complex Against(Complex a, Complex b) {
  return {Dot(a, b), hn::MulSub(a.im, b.re, a.re * b.im)};
}
HWY_INLINE Complex MulAdd(Complex a, Floats b, Complex sum) {
  return {hn::MulAdd(a.re, b, sum.re), hn::MulAdd(a.im, b, sum.im)};
}

// The minutiae from index `i`, a lane each.
HWY_INLINE Complex Places(const Points& points, int i) {
  return {Get(points.x, i), Get(points.y, i)};
}
HWY_INLINE Complex Directions(const Points& points, int i) {
  return {Get(points.cos, i), Get(points.sin, i)};
}
// Minutia `i`, in every lane.
HWY_INLINE Complex PlaceOf(const Points& points, int i) { return All(points.x[i], points.y[i]); }
HWY_INLINE Complex DirectionOf(const Points& points, int i) {
  return All(points.cos[i], points.sin[i]);
}

}  // namespace whorl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
