#include "core/match/alignment.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/match/alignment.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "core/match/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::HWY_NAMESPACE {
namespace {

// A pair's pull on the skin falls to a quarter at this distance.
constexpr float kPullRadiusPx = 60;
// A pair's directions say as much about the rotation as a line of this length.
constexpr float kDirectionLeverPx = 25;
// The share of a fitted change of scale that is believed.
constexpr float kScaleTrust = 0.6F;
// The variance of a minutia's predicted place: the extractor's, plus a part that grows with the
// distance from the pairs.
constexpr float kPlaceVariance = 4;
constexpr float kWarpVariance = 10;
// Extractors disagree more along a ridge, where it ends, than across it.
constexpr float kAlongRidgeWeight = 0.6F;
constexpr float kDirectionVariance = 0.03F;
// The odds that a perfect fit is a true pair, times the variance of its place.
constexpr float kPerfectFitOdds = 150;
constexpr float kTailWeight = 0.125F;
constexpr float kLeastOdds = 0.1F;

// Moving least squares: for each minutia, the similarity transform that best fits the pairs near
// it.
void Warp(const Points& probe, const Points& reference, Alignment& alignment) {
  const Pairing& pairing = alignment.pairing;
  Column<float> rotation_re, rotation_im;
  for (int k = 0; k < pairing.count; ++k) {
    const int i = pairing.probe[k];
    const int j = pairing.reference[k];
    rotation_re[k] = reference.cos[j] * probe.cos[i] + reference.sin[j] * probe.sin[i];
    rotation_im[k] = reference.sin[j] * probe.cos[i] - reference.cos[j] * probe.sin[i];
  }

  const Floats radius_squared = All(kPullRadiusPx * kPullRadiusPx);
  const Floats lever_squared = All(kDirectionLeverPx * kDirectionLeverPx);
  for (int i = 0; i < PadToLanes(probe.count); i += kLanes) {
    const Complex place = Places(probe, i);
    Floats total = All(1e-12F);
    Floats spread = All(0);
    Complex from = All(0, 0);
    Complex to = All(0, 0);
    Complex turn = All(0, 0);
    for (int k = 0; k < pairing.count; ++k) {
      const Complex offset = PlaceOf(probe, pairing.probe[k]) - place;
      const Complex target = PlaceOf(reference, pairing.reference[k]);
      const Floats squared = Norm(offset);
      const Floats closeness = radius_squared * Reciprocal(squared + radius_squared);
      // A pair may all but not pull on its own minutia; a lone pair still has to place it.
      const Floats pull = hn::IfThenElse(squared > All(0), closeness * closeness, All(1e-6F)) *
                          All(pairing.confidence[k]);
      total += pull;
      spread = hn::MulAdd(squared, pull, spread);
      from = MulAdd(offset, pull, from);
      to = MulAdd(target, pull, to);
      turn = MulAdd(
          MulAdd(All(rotation_re[k], rotation_im[k]), lever_squared, Against(target, offset)), pull,
          turn);
    }
    const Floats mean = Reciprocal(total);
    from = from * mean;
    to = to * mean;
    turn = turn * mean - Against(to, from);
    const Complex rotation = turn * ReciprocalSqrt(Norm(turn) + All(1e-6F));
    const Floats scale =
        Dot(turn, rotation) * Reciprocal(Positive(spread * mean - Norm(from)) + lever_squared);
    const Complex warped =
        to - from * rotation * hn::MulAdd(scale - All(1), All(kScaleTrust), All(1));
    const Complex direction = Directions(probe, i) * rotation;

    const auto real = Below(probe.count, i);
    Put(hn::IfThenElse(real, warped.re, All(Points::kFarAway)), alignment.warped.x, i);
    Put(hn::IfThenElse(real, warped.im, All(Points::kFarAway)), alignment.warped.y, i);
    Put(direction.re, alignment.warped.cos, i);
    Put(direction.im, alignment.warped.sin, i);
    Put(Get(probe.type, i), alignment.warped.type, i);
    Put(hn::MulAdd(hn::Min(hn::Sqrt(mean), All(40)), All(kWarpVariance), All(kPlaceVariance)),
        alignment.variance, i);
    Put(rotation.re * scale, alignment.turn_re, i);
    Put(rotation.im * scale, alignment.turn_im, i);
  }
  alignment.warped.count = probe.count;
}

// The odds that a pair with this misfit, in variances, is true: a Gaussian with heavier tails.
Floats Odds(Floats misfit, Floats precision) {
  const Floats root = Reciprocal(hn::MulAdd(misfit, All(kTailWeight), All(1)));
  const Floats square = root * root;
  return All(kPerfectFitOdds) * precision * square * square * square;
}

void Pair(const Points& reference, Alignment& alignment) {
  const Points& warped = alignment.warped;
  // For each probe minutia, its nearest two in the reference, as tagged odds.
  std::array<Column<float>, 2> choices;
  for (int i = 0; i < warped.count; i += kLanes) {
    const Complex place = Places(warped, i);
    const Complex direction = Directions(warped, i);
    const Floats precision = Reciprocal(Get(alignment.variance, i));
    const Floats along_relief = All(1 - kAlongRidgeWeight);
    Floats best = All(1e9F);
    Floats second = best;
    for (int j = 0; j < reference.count; ++j) {
      const Complex offset = PlaceOf(reference, j) - place;
      const Complex axis = DirectionOf(reference, j);
      const Floats along = Dot(offset, axis);
      const Floats squared = hn::NegMulAdd(along * along_relief, along, Norm(offset));
      const Floats twist = hn::NegMulAdd(Dot(direction, axis), All(2 / kDirectionVariance),
                                         All(2.001F / kDirectionVariance));
      const Floats misfit = Tagged(hn::MulAdd(squared, precision, twist), AllInts(j));
      second = hn::Min(second, hn::Max(best, misfit));
      best = hn::Min(best, misfit);
    }
    Put(Tagged(Odds(best, precision), hn::BitCast(kInts, best) & AllInts(0xff)), choices[0], i);
    Put(Tagged(Odds(second, precision), hn::BitCast(kInts, second) & AllInts(0xff)), choices[1], i);
  }

  // A reference minutia goes to the claim with the best odds; who loses tries a second choice.
  Column<float> best_claim;
  std::fill_n(best_claim.begin(), reference.count, kLeastOdds);
  Column<uint8_t> claimant;
  Column<uint8_t> claimants;
  int claims = 0;
  for (int i = 0; i < warped.count; ++i) {
    claimants[claims] = i;
    claims += choices[0][i] > kLeastOdds ? 1 : 0;
  }
  const auto claim = [&](int i, float odds) {
    const int j = TagOf(odds);
    const bool wins = odds > best_claim[j];
    claimant[j] = wins ? i : claimant[j];
    best_claim[j] = std::max(odds, best_claim[j]);
  };
  for (int k = 0; k < claims; ++k) claim(claimants[k], choices[0][claimants[k]]);
  for (int k = 0; k < claims; ++k) {
    const int i = claimants[k];
    if (claimant[TagOf(choices[0][i])] != i && best_claim[TagOf(choices[1][i])] == kLeastOdds) {
      claim(i, choices[1][i]);
    }
  }

  Pairing& pairing = alignment.pairing;
  pairing.count = 0;
  for (int j = 0; j < reference.count; ++j) {
    pairing.probe[pairing.count] = claimant[j];
    pairing.reference[pairing.count] = j;
    pairing.confidence[pairing.count] = best_claim[j];
    pairing.count += best_claim[j] > kLeastOdds ? 1 : 0;
  }
  Floats merit = All(0);
  for (int k = 0; k < pairing.count; k += kLanes) {
    const Floats odds = hn::IfThenElseZero(Below(pairing.count, k), Get(pairing.confidence, k));
    merit += RoughLog2(odds + All(1)) - RoughLog2(All(1));
    Put(odds * Reciprocal(odds + All(1)), pairing.confidence, k);
  }
  alignment.merit = Sum(merit);
}

}  // namespace

void Realign(const Points& probe, const Points& reference, Alignment& alignment) {
  Warp(probe, reference, alignment);
  Pair(reference, alignment);
}

}  // namespace whorl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl {

HWY_EXPORT(Realign);

void Realign(const Points& probe, const Points& reference, Alignment& alignment) {
  HWY_DYNAMIC_DISPATCH(Realign)(probe, reference, alignment);
}

}  // namespace whorl
#endif
