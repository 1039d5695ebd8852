#include "core/sweep/ridges/shift_scores.h"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sweep/ridges/shift_scores.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::ridges::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Scores = hn::CappedTag<int16_t, kShiftLanes>;
constexpr int16_t kLowest = std::numeric_limits<int16_t>::min();

HWY_INLINE void AddWidened(hn::Vec<hn::CappedTag<int8_t, kShiftLanes>> sums, int16_t* scores) {
  const hn::Half<hn::CappedTag<int8_t, kShiftLanes>> half;
  const hn::Rebind<int16_t, decltype(half)> d;
  int16_t* upper = scores + hn::Lanes(d);
  hn::StoreU(hn::SaturatedAdd(hn::LoadU(d, scores), hn::PromoteTo(d, hn::LowerHalf(half, sums))), d,
             scores);
  hn::StoreU(hn::SaturatedAdd(hn::LoadU(d, upper), hn::PromoteTo(d, hn::UpperHalf(half, sums))), d,
             upper);
}

void AddEarnings(std::span<const Tap> taps, int line_stride, std::span<int16_t> scores) {
  const hn::CappedTag<int8_t, kShiftLanes> d;
  constexpr size_t kTapsInAByte = 127 / kMaxEarning;
  const int lines = static_cast<int>(scores.size()) / kShiftLanes;
  for (size_t first = 0; first < taps.size(); first += kTapsInAByte) {
    const auto batch = taps.subspan(first, std::min(kTapsInAByte, taps.size() - first));
    for (int lane = 0; lane < kShiftLanes; lane += static_cast<int>(hn::Lanes(d))) {
      for (int line = 0; line < lines; line += 4) {
        auto sum0 = hn::Zero(d);
        auto sum1 = sum0;
        auto sum2 = sum0;
        auto sum3 = sum0;
        for (const Tap& tap : batch) {
          const auto earnings = hn::LoadDup128(d, tap.earnings->data());
          const auto* at = reinterpret_cast<const int8_t*>(tap.symbols) + line * line_stride + lane;
          sum0 = hn::Add(sum0, hn::TableLookupBytesOr0(earnings, hn::LoadU(d, at)));
          sum1 = hn::Add(sum1, hn::TableLookupBytesOr0(earnings, hn::LoadU(d, at + line_stride)));
          sum2 =
              hn::Add(sum2, hn::TableLookupBytesOr0(earnings, hn::LoadU(d, at + 2 * line_stride)));
          sum3 =
              hn::Add(sum3, hn::TableLookupBytesOr0(earnings, hn::LoadU(d, at + 3 * line_stride)));
        }
        int16_t* out = &scores[line * kShiftLanes + lane];
        AddWidened(sum0, out);
        AddWidened(sum1, out + kShiftLanes);
        AddWidened(sum2, out + 2 * kShiftLanes);
        AddWidened(sum3, out + 3 * kShiftLanes);
      }
    }
  }
}

void AddBestNearby(std::span<const int16_t> neighbour, SlipCosts costs, int16_t floor,
                   std::span<int16_t> scores) {
  const Scores d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  const int lines = static_cast<int>(scores.size()) / kShiftLanes;
  const auto best = [&](auto at) HWY_ATTR {
    const auto one = hn::SaturatedSub(hn::Max(at(-1), at(1)), hn::Set(d, costs.one));
    const auto two = hn::SaturatedSub(hn::Max(at(-2), at(2)), hn::Set(d, costs.two));
    return hn::Max(at(0), hn::Max(one, two));
  };
  // After the slip across, each line has margins for the slip along.
  HWY_ALIGN int16_t slipped[kMaxSlipLines + 1][2 * kShiftLanes];
  for (int lane = 0; lane < kShiftLanes; lane += lanes) {
    hn::Store(hn::Set(d, kLowest), d, &slipped[lines][lane]);
    for (int line = 0; line < lines; ++line) {
      const auto at = [&](int slip) HWY_ATTR {
        return hn::LoadU(d, &neighbour[std::clamp(line + slip, 0, lines - 1) * kShiftLanes + lane]);
      };
      hn::Store(hn::Set(d, kLowest), d, &slipped[line][lane]);
      hn::Store(best(at), d, &slipped[line][kShiftLanes + lane]);
    }
  }
  for (int line = 0; line < lines; ++line) {
    for (int lane = 0; lane < kShiftLanes; lane += lanes) {
      const auto at = [&](int slip) HWY_ATTR {
        return hn::LoadU(d, &slipped[line][kShiftLanes + lane] + slip);
      };
      int16_t* out = &scores[line * kShiftLanes + lane];
      hn::StoreU(hn::SaturatedAdd(hn::LoadU(d, out), hn::Max(best(at), hn::Set(d, floor))), d, out);
    }
  }
}

int BestShift(std::span<const int16_t> scores) {
  const Scores d;
  auto most = hn::Set(d, kLowest);
  for (size_t i = 0; i < scores.size(); i += hn::Lanes(d))
    most = hn::Max(most, hn::LoadU(d, &scores[i]));
  most = hn::MaxOfLanes(d, most);
  for (size_t i = 0;; i += hn::Lanes(d)) {
    const intptr_t lane = hn::FindFirstTrue(d, hn::Eq(hn::LoadU(d, &scores[i]), most));
    if (lane >= 0) return static_cast<int>(i + lane);
  }
}

}  // namespace whorl::ridges::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl::ridges {

HWY_EXPORT(AddEarnings);
HWY_EXPORT(AddBestNearby);
HWY_EXPORT(BestShift);

void AddEarnings(std::span<const Tap> taps, int line_stride, std::span<int16_t> scores) {
  HWY_DYNAMIC_DISPATCH(AddEarnings)(taps, line_stride, scores);
}

void AddBestNearby(std::span<const int16_t> neighbour, SlipCosts costs, int16_t floor,
                   std::span<int16_t> scores) {
  HWY_DYNAMIC_DISPATCH(AddBestNearby)(neighbour, costs, floor, scores);
}

int BestShift(std::span<const int16_t> scores) { return HWY_DYNAMIC_DISPATCH(BestShift)(scores); }

}  // namespace whorl::ridges
#endif  // HWY_ONCE
