#include "core/sweep/ridges/travel.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "core/sweep/ridges/line_scan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sweep/ridges/travel.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::ridges::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Each term is {phase, its change for a step across, its change for a step along, weight}, where a
// turn is 2^16. Sets out[along] to the sum of weight / 4 times a triangle wave of the phase after
// `across` and `along` steps. `count` is rounded up to 32.
void SumAgreement(std::span<const std::array<int16_t, 4>> terms, int across, int count,
                  int16_t* out) {
  const hn::CappedTag<int16_t, 32> d;
  const auto quarter_turn = hn::Set(d, 1 << 14);
  for (int along = 0; along < count; along += static_cast<int>(hn::Lanes(d))) {
    const auto steps = hn::Iota(d, along);
    auto sum = hn::Zero(d);
    for (const auto& term : terms) {
      const auto phase = hn::Add(hn::Set(d, static_cast<int16_t>(term[0] + across * term[1])),
                                 hn::Mul(steps, hn::Set(d, term[2])));
      sum = hn::Add(sum, hn::MulHigh(hn::Sub(quarter_turn, hn::Abs(phase)), hn::Set(d, term[3])));
    }
    hn::StoreU(sum, d, out + along);
  }
}

}  // namespace whorl::ridges::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl::ridges {
namespace {

HWY_EXPORT(SumAgreement);

constexpr float kSpeedStep = 0.5F;  // Pixels a stripe.
constexpr float kMaxGap = 23.5F;    // Pixels between the middles of two stripes' nearest bands.
constexpr int kMaxStripesApart = 3;
// In units of one clear cell that agrees:
constexpr float kSpeedChangeCost = 2.5F;  // For a pixel a stripe.
constexpr float kSidewaysCost = 0.5F;
constexpr float kStopCost = 15;  // For stopping or starting at once.
// Stripes that overlap agree better than those a gap apart, even at a wrong step that is a ridge
// short. So the small steps forfeit a share, which fades over some pixels.
constexpr float kNearHandicap = 0.25F;
constexpr float kNearReach = 14;
// Hold a step at no drift and at its guess, where the ridges leave it free.
constexpr float kSpeedPrior = 0.3F;
constexpr float kSidewaysPrior = 1.0F;
// The squared difference at which two wave vectors are not of the same ridges.
constexpr float kTurnTolerance = 0.25F;

// Two stripes with ridges, and none such between them.
class Link {
 public:
  Link(const StripeWaves& waves, int from, int to)
      : waves_(waves), from_(from), to_(to), apart_(static_cast<float>(to - from)) {}

  // Sets scores[state] to how well each speed fits at its best sideways speed, and that in
  // `drifts`.
  void Score(std::span<float> scores, std::span<int8_t> drifts) const {
    const int states = static_cast<int>(scores.size());
    const int bands = static_cast<int>(waves_.band_offsets().size());
    const int max_drift = 2 + bands / 2;
    std::vector<float> sums((2 * max_drift + 1) * states);
    std::vector<int> pairs(states);
    std::vector<float> handicaps(states);
    std::vector<int16_t> row(states + 32);
    std::vector<std::array<int16_t, 4>> terms;
    constexpr float kUnit = 0x1p15F / kPi;
    constexpr float kFullWeight = 1024;
    const auto state_at = [&](float step) {
      return std::clamp(Round(step / apart_ / kSpeedStep) + states / 2, 0, states);
    };
    ForEachBandPair([&](int a, int b, float low, float high) {
      const int first = state_at(low);
      const int count = state_at(high) - first;
      const int first_speed = first - states / 2;
      const float gap = first_speed * kSpeedStep * apart_ - Alignment(a, b);
      terms.clear();
      float weight = 0;
      ForEachCell(a, b, [&](const Wave& change) {
        weight += change.weight;
        terms.push_back({static_cast<int16_t>(Round(kUnit * change.PhaseAt(0, gap))),
                         static_cast<int16_t>(Round(kUnit * change.kx * apart_)),
                         static_cast<int16_t>(Round(kUnit * change.ky * kSpeedStep * apart_)),
                         static_cast<int16_t>(kFullWeight * change.weight)});
      });
      for (int drift = -max_drift; drift <= max_drift; ++drift) {
        HWY_DYNAMIC_DISPATCH(SumAgreement)(terms, drift, count, row.data());
        float* out = &sums[(drift + max_drift) * states] + first;
        for (int i = 0; i < count; ++i) out[i] += row[i];
      }
      for (int i = 0; i < count; ++i) {
        ++pairs[first + i];
        handicaps[first + i] += kNearHandicap * weight *
                                (1 - Ramp(std::abs(gap + i * kSpeedStep * apart_), 0, kNearReach));
      }
    });
    std::ranges::fill(scores, -INFINITY);
    for (int drift = -max_drift; drift <= max_drift; ++drift) {
      const float cost = kSidewaysCost * std::abs(drift) * 2 / max_drift;
      for (int state = 0; state < states; ++state) {
        const float score =
            (sums[(drift + max_drift) * states + state] * (4 / kFullWeight) - handicaps[state]) /
                (apart_ * std::max(1, pairs[state])) -
            cost;
        drifts[state] = score > scores[state] ? static_cast<int8_t>(drift) : drifts[state];
        scores[state] = std::max(score, scores[state]);
      }
    }
  }

  // The step between the two stripes that fits best, near `guess`.
  Travel Refine(const Travel& guess) const {
    Travel step = guess;
    for (int round = 0; round < 2; ++round) {
      float xx = kSidewaysPrior;
      float xy = 0;
      float yy = kSpeedPrior;
      float pull_x = -kSidewaysPrior * step.x;
      float pull_y = kSpeedPrior * (guess.y - step.y);
      ForEachBandPair([&](int a, int b, float low, float high) {
        if (step.y < low || step.y >= high) return;
        ForEachCell(a, b, [&](const Wave& change) {
          const float pull =
              change.weight * FastSin(change.PhaseAt(step.x, step.y - Alignment(a, b)));
          xx += change.weight * change.kx * change.kx;
          xy += change.weight * change.kx * change.ky;
          yy += change.weight * change.ky * change.ky;
          pull_x -= pull * change.kx;
          pull_y -= pull * change.ky;
        });
      });
      const float determinant = xx * yy - xy * xy;
      step.x += (yy * pull_x - xy * pull_y) / determinant;
      step.y += (xx * pull_y - xy * pull_x) / determinant;
    }
    return step;
  }

 private:
  // The step at which band `b` of the later stripe shows what band `a` of the earlier did.
  float Alignment(int a, int b) const {
    return waves_.band_offsets()[a] - waves_.band_offsets()[b];
  }

  // Visits two bands with the range of steps in which they are each other's nearest. Of tall
  // stripes' many such pairs, the few in the middle of the overlap are enough.
  template <typename Visit>
  void ForEachBandPair(Visit visit) const {
    const int last = static_cast<int>(waves_.band_offsets().size()) - 1;
    const float reach = last == 0 ? 0 : Alignment(last, 0) / (2 * last);
    constexpr int kMaxPairOffset = 3;
    constexpr float kFar = kMaxStripesApart * kMaxGap;
    for (int a = 0; a <= last; ++a) {
      for (int b = 0; b <= last; ++b) {
        if (std::abs(a + b - last) > kMaxPairOffset) continue;
        const float middle = 2 * reach * (a - b);
        visit(a, b, middle - (b - a == last ? kFar : reach),
              middle + (a - b == last ? kFar : reach));
      }
    }
  }

  // Visits each column with a wave whose phase is zero at the true step between the bands.
  template <typename Visit>
  void ForEachCell(int a, int b, Visit visit) const {
    const std::span<const Wave> earlier = waves_.band(from_, a);
    const std::span<const Wave> later = waves_.band(to_, b);
    for (size_t cell = 0; cell < earlier.size(); ++cell) {
      const Wave& one = earlier[cell];
      if (one.weight == 0 || later[cell].weight == 0) continue;
      const Wave other = later[cell].Facing(one);
      const float turn =
          (one.kx - other.kx) * (one.kx - other.kx) + (one.ky - other.ky) * (one.ky - other.ky);
      if (turn >= kTurnTolerance) continue;
      visit(Wave{(one.kx + other.kx) / 2, (one.ky + other.ky) / 2, one.phase - other.phase,
                 std::min(one.weight, other.weight) * (1 - turn / kTurnTolerance)});
    }
  }

  const StripeWaves& waves_;
  int from_;
  int to_;
  float apart_;
};

// Replaces each total by the best that can be reached from any speed, and notes from which.
void ChangeSpeed(std::span<float> totals, std::span<int16_t> origins) {
  const int states = static_cast<int>(totals.size());
  const auto still = static_cast<int16_t>(states / 2);
  const auto best = static_cast<int16_t>(std::ranges::max_element(totals) - totals.begin());
  const float after_stop = totals[best] - kStopCost;
  const float after_start = totals[still] - kStopCost;
  for (int state = 0; state < states; ++state) {
    origins[state] = totals[state] < after_start ? still : static_cast<int16_t>(state);
    totals[state] = std::max(totals[state], after_start);
  }
  if (totals[still] < after_stop) {
    totals[still] = after_stop;
    origins[still] = best;
  }
  const auto relax = [&](int state, int neighbour) {
    const float total = totals[neighbour] - kSpeedChangeCost * kSpeedStep;
    origins[state] = total > totals[state] ? origins[neighbour] : origins[state];
    totals[state] = std::max(total, totals[state]);
  };
  for (int state = 1; state < states; ++state) relax(state, state - 1);
  for (int state = states - 2; state >= 0; --state) relax(state, state + 1);
}

}  // namespace

std::vector<Travel> EstimateTravel(const StripeWaves& waves) {
  std::vector<int> stripes;
  for (int stripe = 0; stripe < waves.stripes(); ++stripe) {
    if (waves.has_ridges(stripe)) stripes.push_back(stripe);
  }
  const auto is_near = [&](size_t i) { return stripes[i] - stripes[i - 1] <= kMaxStripesApart; };
  const int still = static_cast<int>((2 * waves.band_offsets().back() + kMaxGap) / kSpeedStep);
  const size_t states = 2 * still + 1;
  std::vector<float> totals(states);
  std::vector<float> scores(states);
  std::vector<int16_t> origins(stripes.size() * states);
  std::vector<int8_t> drifts(origins.size());
  for (size_t i = 1; i < stripes.size(); ++i) {
    ChangeSpeed(totals, std::span(origins).subspan(i * states, states));
    if (!is_near(i)) continue;
    Link(waves, stripes[i - 1], stripes[i]).Score(scores, std::span(drifts).subspan(i * states));
    std::ranges::transform(totals, scores, totals.begin(), std::plus());
  }

  std::vector<Travel> travel(waves.stripes());
  int state = static_cast<int>(std::ranges::max_element(totals) - totals.begin());
  for (size_t i = stripes.size(); i-- > 1; state = origins[i * states + state]) {
    const float apart = std::min(stripes[i] - stripes[i - 1], 2 * kMaxStripesApart);
    const Travel step = {drifts[i * states + state] * apart, (state - still) * kSpeedStep * apart};
    travel[stripes[i]] = is_near(i) ? Link(waves, stripes[i - 1], stripes[i]).Refine(step) : step;
  }
  for (size_t i = 1; i < travel.size(); ++i) {
    travel[i] = {travel[i - 1].x + travel[i].x, travel[i - 1].y + travel[i].y};
  }
  CorrectLineScan(waves, travel);
  return travel;
}

}  // namespace whorl::ridges
#endif  // HWY_ONCE
