#include "core/match/overlay.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/match/overlay.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "core/match/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::HWY_NAMESPACE {
namespace {

// A cell holds, from the lowest bit: the x and y of the nearest minutia from the map's corner (10
// bits each), its direction (6), and the odds of a mate's minutia here that has no partner (6).
constexpr int kCellPx = 8;
constexpr int kDirectionCells = 16;
constexpr int kMostSidePx = 1024;
constexpr float kOddsSteps = 48;

// A minutia tells of the ridges this far around it.
constexpr float kFlowReachPx = 42;
// The weight of minutiae around a place at which the probe is half sure to show that skin.
constexpr float kHalfCover = 0.4F;
// On skin that the probe shows, the odds of a minutia with no partner: along its ridges, and
// across.
constexpr float kAlongFlowOdds = 0.7F;
constexpr float kAcrossFlowOdds = 0.1F;
constexpr float kFlowSharpness = 5;

// A pair's directions may differ by one radian as easily as its places by this many pixels.
constexpr float kPxPerRadian = 25;
// How far partners lie apart under the given placement and once it is corrected, and the odds of a
// perfect fit then.
constexpr float kRoughReachPx = 40;
constexpr float kRoughOdds = 6;
constexpr float kFineReachPx = 27;
constexpr float kFineOdds = 12;
// What holds a correction back: as much as this many pairs, this far apart.
constexpr float kPriorPairs = 0.5F;
constexpr float kPriorTurnLeverPx = 40;
constexpr float kPriorScaleLeverPx = 150;

// The angle between two directions, each a fraction of a turn in 32 bits, as a distance.
HWY_INLINE Floats TwistPx(Ints a, Ints b) {
  return hn::ConvertTo(kFloats, a - b) * All(kPxPerRadian * kPi * 0x1p-31F);
}

// What the minutiae around one place add up to, for each direction.
struct alignas(64) Tallies {
  std::array<float, kDirectionCells> nearest;  // A tagged squared distance.
  std::array<float, kDirectionCells> flow;
  std::array<float, kDirectionCells> cover;
};

void Draw(PackedMinutia minutia, int index, const Overlay::Map& map, Tallies* tallies) {
  const auto cell_range = [](int px, int cells) {
    const int reach = static_cast<int>(kFlowReachPx);
    return std::pair(std::max(0, (px - reach) / kCellPx),
                     std::min(cells, (px + reach) / kCellPx + 1));
  };
  const int x = minutia.x() - map.left;
  const int y = minutia.y() - map.top;
  const auto [first_row, end_row] = cell_range(y, map.rows);
  const auto [first_column, end_column] = cell_range(x, map.columns);
  for (int d = 0; d < kDirectionCells; d += kLanes) {
    const Ints direction = hn::ShiftLeft<28>(hn::Iota(kInts, d)) + AllInts(1 << 27);
    const Ints own = hn::ShiftLeft<24>(AllInts(minutia.direction_steps()));
    const Floats twist = TwistPx(direction, own);
    // Ridge flow has no sign, so this angle is doubled.
    const Floats crossing =
        hn::ConvertTo(kFloats, hn::ShiftLeft<1>(direction - own)) * All(0x1p-31F);
    const Floats along = Bell(crossing * crossing * All(kFlowSharpness), 1);
    for (int row = first_row; row < end_row; ++row) {
      for (int column = first_column; column < end_column; ++column) {
        const int dx = column * kCellPx + kCellPx / 2 - x;
        const int dy = row * kCellPx + kCellPx / 2 - y;
        const Floats squared = All(static_cast<float>(dx * dx + dy * dy));
        const Floats weight = Bell(squared, kFlowReachPx);
        Tallies& sums = tallies[row * map.columns + column];
        const Floats distance = Tagged(hn::MulAdd(twist, twist, squared + All(1)), AllInts(index));
        hn::Store(hn::Min(hn::Load(kFloats, &sums.nearest[d]), distance), kFloats,
                  &sums.nearest[d]);
        hn::Store(hn::MulAdd(weight, along, hn::Load(kFloats, &sums.flow[d])), kFloats,
                  &sums.flow[d]);
        hn::Store(hn::Load(kFloats, &sums.cover[d]) + weight, kFloats, &sums.cover[d]);
      }
    }
  }
}

// Takes a reference's places to the map.
struct Transform {
  std::complex<float> factor, shift;
  int32_t turn;  // A fraction of a turn in 32 bits.
};

// A reference's minutiae, and the cells of the map that they fall on.
class Landings {
 public:
  struct Some {
    Complex place;
    Complex miss;  // From there to the probe's nearest minutia.
    Floats misfit;
    Floats unpaired_odds;
  };

  explicit Landings(PrintView reference) : count_(static_cast<int>(reference.size())) {
    hn::Store(AllInts(0), kInts, &minutiae_[(count_ - 1) / kLanes * kLanes]);
    std::memcpy(minutiae_.data(), reference.data(), reference.size_bytes());
  }

  int count() const { return count_; }

  HWY_INLINE void Land(const Overlay::Map& map, const Transform& transform) {
    // The map's rim is beyond the reach of every minutia, and stands for all that lies outside.
    const auto cell_of = [](Floats px, int cells) HWY_ATTR {
      return hn::Floor(
          hn::Min(Positive(px * All(1.0F / kCellPx)), All(static_cast<float>(cells - 1))));
    };
    for (int i = 0; i < count_; i += kLanes) {
      const Ints bits = hn::Load(kInts, &minutiae_[i]);
      const Ints coordinate = AllInts(PackedMinutia::kCoordinateMask);
      const Complex stored = {
          hn::ConvertTo(kFloats, bits & coordinate),
          hn::ConvertTo(kFloats, hn::ShiftRight<PackedMinutia::kYShift>(bits) & coordinate)};
      const Complex place = stored * All(transform.factor.real(), transform.factor.imag()) +
                            All(transform.shift.real(), transform.shift.imag());
      const Ints direction =
          hn::ShiftLeft<24 - PackedMinutia::kDirectionShift>(bits) + AllInts(transform.turn);
      const Floats square =
          hn::MulAdd(cell_of(place.im, map.rows), All(static_cast<float>(map.columns)),
                     cell_of(place.re, map.columns));
      Put(place.re, x_, i);
      Put(place.im, y_, i);
      hn::Store(direction, kInts, &directions_[i]);
      hn::Store(hn::ShiftLeft<4>(Whole(square)) |
                    (hn::ShiftRight<28>(direction) & AllInts(kDirectionCells - 1)),
                kInts, &cells_[i]);
    }
    // In a loop of their own the reads overlap, and beat a vector's gather.
    const int32_t* const cells = map.cells.get();
    for (int i = 0; i < count_; i += kLanes) {
      for (int k = i; k < i + kLanes; ++k) cells_[k] = cells[cells_[k]];
    }
  }

  // From minutia `i` on, a lane each.
  HWY_INLINE Some At(int i) const {
    const Complex place = {Get(x_, i), Get(y_, i)};
    const Ints cell = hn::Load(kInts, &cells_[i]);
    const Complex miss = Complex{hn::ConvertTo(kFloats, cell & AllInts(1023)),
                                 hn::ConvertTo(kFloats, hn::ShiftRight<10>(cell) & AllInts(1023))} -
                         place;
    const Floats twist = TwistPx(hn::ShiftLeft<6>(cell), hn::Load(kInts, &directions_[i]));
    return {place, miss, hn::MulAdd(twist, twist, Norm(miss)),
            hn::ConvertTo(kFloats, hn::ShiftRight<26>(cell) & AllInts(63)) * All(1 / kOddsSteps)};
  }

 private:
  Column<int32_t> minutiae_, directions_, cells_;
  Column<float> x_, y_;
  int count_;
};

HWY_INLINE Floats Peak(Floats misfit, float reach) {
  const Floats bell = Bell(misfit, reach);
  return bell * bell;
}

// Weighted least squares: the shift, turn and scale that take the minutiae to their partners.
HWY_INLINE Transform Corrected(const Landings& landings, const Transform& transform) {
  Floats total = All(0);
  Floats spread = All(0);
  Complex place = All(0, 0);
  Complex miss = All(0, 0);
  Complex moment = All(0, 0);
  const int count = landings.count();
  for (int i = 0; i < count; i += kLanes) {
    const Landings::Some landing = landings.At(i);
    const Floats odds = All(kRoughOdds) * Peak(landing.misfit, kRoughReachPx);
    const Floats weight = hn::IfThenElseZero(Below(count, i), odds * Reciprocal(odds + All(1)));
    total += weight;
    spread = hn::MulAdd(Norm(landing.place), weight, spread);
    place = MulAdd(landing.place, weight, place);
    miss = MulAdd(landing.miss, weight, miss);
    moment = MulAdd(Against(landing.miss, landing.place), weight, moment);
  }
  const auto sum = [](Complex lanes)
                       HWY_ATTR { return std::complex(Sum(lanes.re), Sum(lanes.im)); };
  const float pairs = Sum(total) + 1e-3F;
  const std::complex<float> centre = sum(place) / pairs;
  const std::complex<float> total_miss = sum(miss);
  const std::complex<float> torque = sum(moment) - total_miss * std::conj(centre);
  const float inertia = std::max(0.0F, Sum(spread) - pairs * std::norm(centre));
  const std::complex<float> change(
      torque.real() / (inertia + kPriorScaleLeverPx * kPriorScaleLeverPx),
      torque.imag() / (inertia + kPriorTurnLeverPx * kPriorTurnLeverPx));
  const auto turn = static_cast<int32_t>(std::clamp(change.imag(), -1.0F, 1.0F) * (0x1p31F / kPi));
  return {
      transform.factor + change * transform.factor,
      transform.shift + change * (transform.shift - centre) + total_miss / (pairs + kPriorPairs),
      static_cast<int32_t>(static_cast<uint32_t>(transform.turn) + static_cast<uint32_t>(turn))};
}

}  // namespace

void DrawMap(PrintView probe, Overlay::Map& map) {
  int half_width = 0;
  int half_height = 0;
  for (const PackedMinutia minutia : probe) {
    half_width = std::max(half_width, std::abs(minutia.x()));
    half_height = std::max(half_height, std::abs(minutia.y()));
  }
  const int margin = static_cast<int>(kFlowReachPx) + kCellPx;
  map.columns = std::min(2 * (half_width + margin), kMostSidePx) / kCellPx;
  map.rows = std::min(2 * (half_height + margin), kMostSidePx) / kCellPx;
  map.left = -map.columns * kCellPx / 2;
  map.top = -map.rows * kCellPx / 2;

  Tallies blank{};
  blank.nearest.fill(0x1p20F);
  std::vector<Tallies> tallies(map.columns * map.rows, blank);
  // Where no minutia is near, the first entry names the map's corner, and a direction of 0.
  Column<int32_t> entries;
  entries[0] = 0;
  int drawn = 1;
  for (const PackedMinutia minutia : probe) {
    if (std::max(std::abs(minutia.x()), std::abs(minutia.y())) > kMostSidePx / 2 - margin) continue;
    entries[drawn] = (minutia.x() - map.left) | (minutia.y() - map.top) << 10 |
                     (minutia.direction_steps() >> 2) << 20;
    Draw(minutia, drawn++, map, tallies.data());
  }

  map.cells = hwy::AllocateAligned<int32_t>(tallies.size() * kDirectionCells);
  for (size_t square = 0; square < tallies.size(); ++square) {
    const Tallies& sums = tallies[square];
    for (int d = 0; d < kDirectionCells; d += kLanes) {
      const Floats cover = hn::Load(kFloats, &sums.cover[d]);
      const Floats shown =
          hn::MulAdd(hn::Load(kFloats, &sums.flow[d]), All(kAlongFlowOdds - kAcrossFlowOdds),
                     cover * All(kAcrossFlowOdds));
      const Floats odds = (shown + All(kHalfCover)) * Reciprocal(cover + All(kHalfCover));
      const Ints nearest = hn::BitCast(kInts, hn::Load(kFloats, &sums.nearest[d])) & AllInts(0xff);
      hn::Store(hn::GatherIndex(kInts, entries.data(), nearest) |
                    hn::ShiftLeft<26>(hn::NearestInt(odds * All(kOddsSteps))),
                kInts, &map.cells[square * kDirectionCells + d]);
    }
  }
}

float FitOnMap(const Overlay::Map& map, PrintView reference, Placement placement) {
  const std::complex<float> back = std::conj(UnitVectors()[placement.rotation_steps]);
  const std::complex<float> centre(placement.x + PackedMinutia::kCentre,
                                   placement.y + PackedMinutia::kCentre);
  const Transform transform = {back, -centre * back - std::complex<float>(map.left, map.top),
                               static_cast<int32_t>(-uint32_t{placement.rotation_steps} << 24)};
  Landings landings(reference);
  landings.Land(map, transform);
  landings.Land(map, Corrected(landings, transform));
  const int count = landings.count();
  Floats total = All(0);
  for (int i = 0; i < count; i += kLanes) {
    const Landings::Some landing = landings.At(i);
    const Floats odds =
        hn::MulAdd(All(kFineOdds), Peak(landing.misfit, kFineReachPx), landing.unpaired_odds);
    total += hn::IfThenElseZero(Below(count, i), RoughLog2(odds) - RoughLog2(All(1)));
  }
  return Sum(total);
}

}  // namespace whorl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl {

HWY_EXPORT(DrawMap);
HWY_EXPORT(FitOnMap);

Overlay::Overlay(PrintView probe) { HWY_DYNAMIC_DISPATCH(DrawMap)(probe, map_); }

float Overlay::Fit(PrintView reference, Placement placement) const {
  return HWY_DYNAMIC_DISPATCH(FitOnMap)(map_, reference, placement);
}

}  // namespace whorl
#endif
