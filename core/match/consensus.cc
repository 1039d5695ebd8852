#include "core/match/consensus.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/match/consensus.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "core/match/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::HWY_NAMESPACE {
namespace {

// Agreement ends where the line between two minutiae changes its length or its angles this much.
// Skin stretches, so longer lines may change more.
constexpr float kLengthSlackPx = 12;
constexpr float kLengthSlackPerPx = 0.08F;
constexpr float kAngleSlackRadians = 0.6F;
constexpr float kAngleSlackPx = 15;
// The few ridges around one feature often hold several minutiae, and those agree by chance.
constexpr float kHalfWeightDistancePx = 12;
constexpr int kReinforcements = 3;

}  // namespace

void FindConsensus(const Points& probe, const Points& reference, const SimilarPairs& pairs,
                   Consensus& out) {
  constexpr int kPairs = SimilarPairs::kMost;
  // Both hold the pairs' places; the directions of `from` hold the rotation that each implies.
  Points from, to;
  for (int a = 0; a < kPairs; ++a) {
    const int i = pairs.probe[a];
    const int j = pairs.reference[a];
    from.x[a] = probe.x[i];
    from.y[a] = probe.y[i];
    from.cos[a] = reference.cos[j] * probe.cos[i] + reference.sin[j] * probe.sin[i];
    from.sin[a] = reference.sin[j] * probe.cos[i] - reference.cos[j] * probe.sin[i];
    to.x[a] = reference.x[j];
    to.y[a] = reference.y[j];
  }

  for (int a = 0; a < pairs.count; ++a) {
    for (int b = 0; b < kPairs; b += kLanes) {
      const Complex line = Places(from, b) - PlaceOf(from, a);
      const Complex image = Places(to, b) - PlaceOf(to, a);
      // Lines of no length, between pairs that share a minutia, get no turn and so cannot agree.
      const Floats squared = Norm(line) + All(0.01F);
      const Floats image_squared = Norm(image) + All(0.01F);
      const Floats inverse = ReciprocalSqrt(squared);
      const Floats image_inverse = ReciprocalSqrt(image_squared);
      const Floats length = squared * inverse;
      const Complex turn = Against(image, line) * (inverse * image_inverse);

      const Floats stretch =
          hn::NegMulAdd(image_squared, image_inverse, length) *
          Reciprocal(hn::MulAdd(length, All(kLengthSlackPerPx), All(kLengthSlackPx)));
      // 2 - 2 cos is the square of a small angle; this sums that of both ends.
      const Floats twist =
          hn::NegMulAdd(All(2), Dot(turn, Directions(from, b) + DirectionOf(from, a)), All(4));
      const Floats twist_slack = hn::MulAdd(inverse * inverse, All(kAngleSlackPx * kAngleSlackPx),
                                            All(kAngleSlackRadians * kAngleSlackRadians));
      const Floats misfit = hn::MulAdd(twist, Reciprocal(twist_slack), stretch * stretch);
      const Floats shorter = hn::Min(squared, image_squared);
      const Floats weight =
          shorter * Reciprocal(shorter + All(kHalfWeightDistancePx * kHalfWeightDistancePx));
      hn::Store(Positive(All(1) - misfit) * weight, kFloats, &out.agreement[a][b]);
    }
  }

  out.support = pairs.similarity;
  for (int round = 0; round < kReinforcements; ++round) {
    const Consensus::PairValues previous = out.support;
    for (int b = 0; b < kPairs; b += kLanes) {
      Floats sum = All(0);
      for (int a = 0; a < pairs.count; ++a) {
        sum = hn::MulAdd(hn::Load(kFloats, &out.agreement[a][b]), All(previous[a]), sum);
      }
      hn::Store(sum * hn::Sqrt(hn::Load(kFloats, &pairs.similarity[b])), kFloats, &out.support[b]);
    }
  }
  Floats total = All(0);
  for (int b = 0; b < kPairs; b += kLanes) total += hn::Load(kFloats, &out.support[b]);
  out.strength = Sum(total);
}

}  // namespace whorl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl {

HWY_EXPORT(FindConsensus);

void FindConsensus(const Points& probe, const Points& reference, const SimilarPairs& pairs,
                   Consensus& out) {
  HWY_DYNAMIC_DISPATCH(FindConsensus)(probe, reference, pairs, out);
}

}  // namespace whorl
#endif
