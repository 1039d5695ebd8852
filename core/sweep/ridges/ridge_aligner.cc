#include "core/sweep/ridges/ridge_aligner.h"

#include <algorithm>
#include <cmath>

namespace whorl::ridges {
namespace {

constexpr int kStep = 2;  // Pixels from one shift to the next.
constexpr int kStepsPerCell = kCellSize / kStep;
// From a cell's first symbol to its middle.
constexpr float kCellMiddle = 0.5F * (kStepsPerCell - 1);
constexpr int kPhases = 32;
constexpr int kWeights = 8;
constexpr std::array<Wave, 2> kFacings = {{{.kx = 1}, {.ky = 1}}};
// In earnings: the costs of slipping against the tile beside and the tile above, and of jumping to
// any shift, as after lost stripes.
constexpr SlipCosts kBendCosts = {4, 16};
constexpr SlipCosts kPaceCosts = {13, 30};
constexpr int kJumpCost = 400;

// [weight][a reference cell's phase]
const auto& PhaseEarnings() {
  constexpr float kPhaseBias = 0.2F;  // So that ridges that agree by chance lose.
  static const auto table = [] {
    std::array<std::array<Earnings, kPhases>, kWeights> earnings;
    for (int weight = 0; weight < kWeights; ++weight) {
      for (int phase = 0; phase < kPhases; ++phase) {
        for (int symbol = 0; symbol < 16; ++symbol) {
          const float likeness = std::cos(2 * kPi * (1.0F * phase / kPhases - symbol / 16.0F));
          earnings[weight][phase][symbol] =
              static_cast<int8_t>(Round(kMaxEarning * (weight + 1.0F) / kWeights *
                                        (likeness - kPhaseBias) / (1 + kPhaseBias)));
        }
      }
    }
    return earnings;
  }();
  return table;
}

SymbolPlane PhasePlane(const WaveRows& probe, const Wave& facing) {
  constexpr float kPlaneWeight = 0.2F;
  SymbolPlane plane(probe.columns * kStepsPerCell, probe.rows() * kStepsPerCell, kMaxSlipLines);
  for (int row = 0; row < probe.rows(); ++row) {
    for (int column = 0; column < probe.columns; ++column) {
      const Wave wave = probe.at(column, row).Facing(facing);
      if (wave.weight <= kPlaneWeight) continue;
      for (int x = 0; x < kStepsPerCell; ++x) {
        for (int y = 0; y < kStepsPerCell; ++y) {
          const float phase = wave.PhaseAt(kStep * (x - kCellMiddle), kStep * (y - kCellMiddle));
          plane.Set(column * kStepsPerCell + x, row * kStepsPerCell + y, Round(phase * (8 / kPi)));
        }
      }
    }
  }
  return plane;
}

// The shift in `scores` that AddBestNearby took for `shift`.
int Backtrack(std::span<const int16_t> scores, int shift, SlipCosts costs, int jump_cost) {
  const std::array<int, kMaxSlip + 1> cost = {0, costs.one, costs.two};
  const int lines = static_cast<int>(scores.size()) / kShiftLanes;
  const int line = shift / kShiftLanes;
  const int lane = shift % kShiftLanes;
  int best = jump_cost > 0 ? BestShift(scores) : shift;
  int most = scores[best] - jump_cost;
  for (int x = std::max(0, line - kMaxSlip); x <= std::min(lines - 1, line + kMaxSlip); ++x) {
    for (int y = std::max(0, lane - kMaxSlip); y <= std::min(kShiftLanes - 1, lane + kMaxSlip);
         ++y) {
      const int score =
          scores[x * kShiftLanes + y] - cost[std::abs(x - line)] - cost[std::abs(y - lane)];
      best = score > most ? x * kShiftLanes + y : best;
      most = std::max(most, score);
    }
  }
  return best;
}

}  // namespace

RidgeAligner::RidgeAligner(const WaveRows& probe)
    : probe_(probe), phases_{PhasePlane(probe, kFacings[0]), PhasePlane(probe, kFacings[1])} {}

float RidgeAligner::ScoreTile(const WaveRows& reference, const Pose& pose, int tile_column,
                              int tile_row, std::span<int16_t> scores) const {
  const auto& earnings = PhaseEarnings();
  const int lines = static_cast<int>(scores.size()) / kShiftLanes;
  std::array<Tap, kTileColumns * kTileRows> taps;
  size_t count = 0;
  float weight = 0;
  const int last_row = std::min(reference.rows(), (tile_row + 1) * kTileRows);
  const int last_column = std::min(reference.columns, (tile_column + 1) * kTileColumns);
  for (int row = tile_row * kTileRows; row < last_row; ++row) {
    for (int column = tile_column * kTileColumns; column < last_column; ++column) {
      if (reference.at(column, row).weight == 0) continue;
      const Wave turned = pose(reference.at(column, row));
      const int facing = std::abs(turned.ky) > std::abs(turned.kx) ? 1 : 0;
      const Wave wave = turned.Facing(kFacings[facing]);
      const Offset at =
          (1.0F / kStep) * pose.OfCell(column, row) + Offset{kCellMiddle, kCellMiddle};
      const int x = Round(at.x);
      const int y = Round(at.y);
      const uint8_t* symbols = phases_[facing].Window(x - lines / 2, y - kShiftLanes / 2);
      if (symbols == nullptr) continue;
      const int phase =
          Round(wave.PhaseAt(kStep * (x - at.x), kStep * (y - at.y)) * (kPhases / (2 * kPi)));
      const int level = std::min(kWeights - 1, static_cast<int>(wave.weight * 1.2F * kWeights));
      taps[count++] = {symbols, &earnings[level][phase & (kPhases - 1)]};
      if (probe_.Contains(x / kStepsPerCell, y / kStepsPerCell)) {
        weight += std::min(wave.weight, probe_.at(x / kStepsPerCell, y / kStepsPerCell).weight);
      }
    }
  }
  AddEarnings(std::span(taps).first(count), phases_[0].stride(), scores);
  return weight;
}

Alignment RidgeAligner::Align(const WaveRows& reference, const Pose& pose, int lines) const {
  Alignment alignment = {Warp(pose, reference)};
  Warp& warp = alignment.warp;
  const size_t shifts = lines * kShiftLanes;
  // For each tile and shift, the best total of that tile and all that lead to it.
  thread_local std::vector<int16_t> totals;
  totals.assign(warp.tiles.size() * shifts, 0);
  const auto of = [&](int tile) { return std::span(totals).subspan(tile * shifts, shifts); };
  const int middle = warp.columns / 2;
  for (int row = 0; row < warp.rows; ++row) {
    const int first = row * warp.columns;
    for (int column = 0; column < warp.columns; ++column) {
      warp.tiles[first + column].weight =
          ScoreTile(reference, pose, column, row, of(first + column));
    }
    for (int tile = first; tile < first + middle; ++tile) {
      AddBestNearby(of(tile), kBendCosts, INT16_MIN, of(tile + 1));
    }
    for (int tile = first + warp.columns - 1; tile > first + middle; --tile) {
      AddBestNearby(of(tile), kBendCosts, INT16_MIN, of(tile - 1));
    }
    if (row == 0) continue;
    const std::span<const int16_t> above = of(first - warp.columns + middle);
    AddBestNearby(above, kPaceCosts, static_cast<int16_t>(above[BestShift(above)] - kJumpCost),
                  of(first + middle));
  }

  const auto place = [&](int tile, int shift) {
    const int across = shift / kShiftLanes - lines / 2;
    const int along = shift % kShiftLanes - kShiftLanes / 2;
    warp.tiles[tile].shift = {static_cast<float>(kStep * across),
                              static_cast<float>(kStep * along)};
  };
  const int last = (warp.rows - 1) * warp.columns + middle;
  int spine = BestShift(of(last));
  alignment.score = of(last)[spine];
  for (int centre = last; centre >= 0; centre -= warp.columns) {
    if (centre != last) spine = Backtrack(of(centre), spine, kPaceCosts, kJumpCost);
    place(centre, spine);
    for (const int side : {-1, 1}) {
      int shift = spine;
      for (int out = side; middle + out >= 0 && middle + out < warp.columns; out += side) {
        shift = Backtrack(of(centre + out), shift, kBendCosts, 0);
        place(centre + out, shift);
      }
    }
  }
  return alignment;
}

}  // namespace whorl::ridges
