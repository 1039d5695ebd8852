#include "core/match/neighbourhoods.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/match/neighbourhoods.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "core/base/compress-inl.h"
#include "core/match/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::HWY_NAMESPACE {
namespace {

// The table's cells: a square grid around the minutia, times the neighbour's relative direction.
constexpr float kRadius = 96;
constexpr int kGridSide = 24;
constexpr int kDirectionShift = 4;
constexpr int kDirectionCells = 256 >> kDirectionShift;
constexpr int kCells = kGridSide * kGridSide * kDirectionCells;

// How far a neighbour strays between impressions. The centre's direction is itself uncertain, so
// distant neighbours stray more.
constexpr float kStrayPx = 5;
constexpr float kStrayPerPx = 0.05F;
constexpr float kStrayRadians = 0.25F;
// What a perfect fit adds to a sum that saturates at 255. Distant neighbours fit by chance more
// often, and those that cross the centre's ridge flow less.
constexpr float kFitWeight = 32;
constexpr float kFitLostAtRadius = 0.4F;
constexpr float kCrossFlowBonus = 0.3F;
constexpr float kCrowdingOffset = 4;
// Bounds the work on prints far denser than any finger.
constexpr int kMostNeighbours = 64;

constexpr int kLineBytes = 64;
using ByteTag = hn::CappedTag<uint8_t, kLineBytes>;

float CrowdingDiscount(int neighbours) {
  return 1 / std::sqrt(static_cast<float>(neighbours) + kCrowdingOffset);
}

// A Gaussian sampled at the few cells around `centre`. Cell k spans [k, k + 1).
struct Spread {
  static constexpr int kWidth = 5;

  Spread(float centre, float deviation) : first(static_cast<int>(std::floor(centre)) - kWidth / 2) {
    for (int k = 0; k < kWidth; ++k) {
      const float z = (static_cast<float>(first + k) + 0.5F - centre) / deviation;
      weights[k] = std::exp(-0.5F * z * z);
    }
  }

  int first;
  std::array<float, kWidth> weights{};
};

// Writes one neighbour into its centre's `column` of the table.
void AddNeighbour(float along, float across, uint8_t turn_steps, int row_bytes, uint8_t* column) {
  const float cell_px = 2 * kRadius / kGridSide;
  const float distance = std::sqrt(along * along + across * across);
  const float stray = (kStrayPx + kStrayPerPx * distance) / cell_px;
  const Spread u((along + kRadius) / cell_px, stray);
  const Spread v((across + kRadius) / cell_px, stray);
  const Spread turn(static_cast<float>(turn_steps) / (1 << kDirectionShift),
                    kStrayRadians * kDirectionCells / (2 * kPi));
  const float weight =
      kFitWeight * (1 - kFitLostAtRadius * distance / kRadius) *
      (1 + kCrossFlowBonus * std::abs(std::sin(turn_steps * PackedMinutia::kRadiansPerStep)));

  for (int i = std::max(0, u.first); i < std::min(kGridSide, u.first + Spread::kWidth); ++i) {
    for (int j = std::max(0, v.first); j < std::min(kGridSide, v.first + Spread::kWidth); ++j) {
      const float in_place = weight * u.weights[i - u.first] * v.weights[j - v.first];
      if (in_place < 2) continue;
      for (int k = 1; k < Spread::kWidth - 1; ++k) {
        const int direction = (turn.first + k) & (kDirectionCells - 1);
        uint8_t& fit = column[((i * kGridSide + j) * kDirectionCells + direction) * row_bytes];
        fit = std::max(fit, static_cast<uint8_t>(in_place * turn.weights[k]));
      }
    }
  }
}

// The table rows of the neighbours of each of a print's minutiae.
struct NeighbourRows {
  std::array<int32_t, kMaxMinutiae * kMostNeighbours + PadToLanes(kMaxMinutiae)> rows;
  std::array<int, kMaxMinutiae + 1> first;
};

void FindNeighbourRows(const UnpackedPrint& print, NeighbourRows& out) {
  const Floats cells_per_px = All(kGridSide / (2 * kRadius));
  const Floats middle = All(kGridSide / 2.0F);
  int end = 0;
  for (int centre = 0; centre < print.count; ++centre) {
    out.first[centre] = end;
    const Complex place = PlaceOf(print, centre);
    const Complex axis = DirectionOf(print, centre) * cells_per_px;
    const Ints steps = AllInts(print.direction_steps[centre]);
    for (int i = 0; i < print.count; i += kLanes) {
      const Complex offset = Places(print, i) - place;
      const Floats squared = Norm(offset);
      const auto near = hn::And(squared<All(kRadius * kRadius - 1), squared> All(0));
      const Complex seen = Against(offset, axis);
      const Floats square =
          hn::MulAdd(hn::Floor(seen.re + middle), All(kGridSide), hn::Floor(seen.im + middle));
      const Ints turn = (hn::Load(kInts, &print.direction_steps[i]) - steps) & AllInts(0xff);
      const Ints row = Whole(square * All(kDirectionCells)) + hn::ShiftRight<kDirectionShift>(turn);
      end += static_cast<int>(StoreChosen(kInts, row, hn::RebindMask(kInts, near), &out.rows[end]));
    }
    end = std::min(end, out.first[centre] + kMostNeighbours);
  }
  out.first[print.count] = end;
}

// Sorts by counting, for each value, the greater ones; `tagged` is padded with zeros.
SimilarPairs KeepBest(const float* tagged, int padded_probe_count) {
  const int total = 2 * padded_probe_count;
  // The place in the lowest bits breaks ties, so that no two ranks are equal.
  alignas(64) std::array<int32_t, 2 * PadToLanes(kMaxMinutiae)> keys;
  for (int i = 0; i < total; i += kLanes) {
    const Ints bits = hn::BitCast(kInts, hn::Load(kFloats, tagged + i));
    hn::Store(hn::OrAnd(hn::Iota(kInts, i), bits, AllInts(~0x1ff)), kInts, &keys[i]);
  }
  alignas(64) std::array<int32_t, 2 * PadToLanes(kMaxMinutiae)> ranks;
  for (int i = 0; i < total; i += kLanes) {
    const Ints own = hn::Load(kInts, &keys[i]);
    Ints rank = AllInts(0);
    for (int k = 0; k < total; ++k) rank = rank - hn::VecFromMask(kInts, AllInts(keys[k]) > own);
    hn::Store(hn::Min(rank, AllInts(SimilarPairs::kMost)), kInts, &ranks[i]);
  }
  std::array<int, SimilarPairs::kMost + 1> by_rank{};
  for (int i = 0; i < total; ++i) by_rank[ranks[i]] = i;

  SimilarPairs pairs{};
  for (; pairs.count < SimilarPairs::kMost; ++pairs.count) {
    const int i = by_rank[pairs.count];
    if (tagged[i] < 1) break;
    pairs.similarity[pairs.count] = tagged[i] / kFitWeight;
    pairs.probe[pairs.count] = i < padded_probe_count ? i : i - padded_probe_count;
    pairs.reference[pairs.count] = TagOf(tagged[i]);
  }
  return pairs;
}

}  // namespace

void FillTable(const UnpackedPrint& probe, NeighbourhoodTable& table) {
  table.row_bytes = (probe.count + kLineBytes - 1) / kLineBytes * kLineBytes;
  table.rows = hwy::AllocateAligned<uint8_t>(kCells * table.row_bytes);
  std::fill_n(table.rows.get(), kCells * table.row_bytes, 0);
  table.crowding_discount.fill(0);
  for (int centre = 0; centre < probe.count; ++centre) {
    int neighbours = 0;
    for (int i = 0; i < probe.count && neighbours < kMostNeighbours; ++i) {
      const float dx = probe.x[i] - probe.x[centre];
      const float dy = probe.y[i] - probe.y[centre];
      if (i == centre || dx * dx + dy * dy >= kRadius * kRadius) continue;
      ++neighbours;
      AddNeighbour(dx * probe.cos[centre] + dy * probe.sin[centre],
                   dy * probe.cos[centre] - dx * probe.sin[centre],
                   probe.direction_steps[i] - probe.direction_steps[centre], table.row_bytes,
                   &table.rows[centre]);
    }
    table.crowding_discount[centre] = CrowdingDiscount(neighbours);
  }
}

SimilarPairs FindSimilarPairs(const Points& probe, const NeighbourhoodTable& table,
                              const UnpackedPrint& reference, float min_rotation_cosine) {
  NeighbourRows neighbours;
  FindNeighbourRows(reference, neighbours);

  // fits[j][i]: how well the neighbours of reference minutia j fit probe minutia i.
  constexpr ByteTag bytes;
  constexpr int kByteLanes = hn::MaxLanes(bytes);
  std::array<Column<uint8_t>, kMaxMinutiae> fits;
  Column<float> discounts;
  for (int j = 0; j < reference.count; ++j) {
    // A whole cache line at a time, since each loop over the neighbours ends in a misprediction.
    for (int i = 0; i < probe.count; i += kLineBytes) {
      hn::Vec<ByteTag> sums[kLineBytes / kByteLanes];
      for (auto& sum : sums) sum = hn::Zero(bytes);
      for (int k = neighbours.first[j]; k < neighbours.first[j + 1]; ++k) {
        const uint8_t* const line = &table.rows[neighbours.rows[k] * table.row_bytes + i];
        for (int v = 0; v < std::ssize(sums); ++v) {
          sums[v] = hn::SaturatedAdd(sums[v], hn::Load(bytes, line + v * kByteLanes));
        }
      }
      for (int v = 0; v < std::ssize(sums); ++v) {
        hn::Store(sums[v], bytes, &fits[j][i + v * kByteLanes]);
      }
    }
  }
  for (int j = 0; j < reference.count; ++j) {
    discounts[j] = CrowdingDiscount(neighbours.first[j + 1] - neighbours.first[j]);
  }

  // The best reference minutia of each probe minutia, followed by the second best of each.
  const int padded = PadToLanes(probe.count);
  alignas(64) std::array<float, 2 * PadToLanes(kMaxMinutiae)> leaders;
  for (int i = 0; i < padded; i += kLanes) {
    const Floats discount = Get(table.crowding_discount, i);
    const Complex direction = Directions(probe, i);
    Floats best = All(0);
    Floats second = All(0);
    for (int j = 0; j < reference.count; ++j) {
      const Ints fit = hn::PromoteTo(kInts, hn::Load(hn::Rebind<uint8_t, IntTag>(), &fits[j][i]));
      const auto allowed = Dot(direction, DirectionOf(reference, j)) >= All(min_rotation_cosine);
      const Floats similarity = hn::ConvertTo(kFloats, fit) * discount * All(discounts[j]);
      const Floats tagged = hn::IfThenElseZero(allowed, Tagged(similarity + All(0.5F), AllInts(j)));
      second = hn::Max(second, hn::Min(best, tagged));
      best = hn::Max(best, tagged);
    }
    hn::Store(best, kFloats, &leaders[i]);
    hn::Store(second, kFloats, &leaders[padded + i]);
  }
  return KeepBest(leaders.data(), padded);
}

}  // namespace whorl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl {

HWY_EXPORT(FillTable);
HWY_EXPORT(FindSimilarPairs);

NeighbourhoodTable::NeighbourhoodTable(const UnpackedPrint& probe) {
  HWY_DYNAMIC_DISPATCH(FillTable)(probe, *this);
}

SimilarPairs FindSimilarPairs(const Points& probe, const NeighbourhoodTable& table,
                              const UnpackedPrint& reference, float min_rotation_cosine) {
  return HWY_DYNAMIC_DISPATCH(FindSimilarPairs)(probe, table, reference, min_rotation_cosine);
}

}  // namespace whorl
#endif
