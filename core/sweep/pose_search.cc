#include "core/sweep/pose_search.h"

#include <algorithm>
#include <cmath>

namespace whorl {
namespace {

constexpr int kLines = 16;
constexpr int kCellsPerLine = 2;  // So the search reaches 128 pixels to either side.
constexpr int kDirections = 64;   // In half a turn.
constexpr int kWeights = 4;

// [weight][a reference cell's direction]
const auto& DirectionEarnings() {
  static const auto table = [] {
    constexpr float kDirectionSpread = 16;
    constexpr float kDirectionBias = 0.45F;
    std::array<std::array<Earnings, kDirections>, kWeights> earnings;
    for (int weight = 0; weight < kWeights; ++weight) {
      for (int direction = 0; direction < kDirections; ++direction) {
        for (int symbol = 0; symbol < 16; ++symbol) {
          const float turn =
              std::remainder(180.0F * direction / kDirections - 180.0F * symbol / 16, 180.0F);
          const float likeness =
              std::exp(-0.5F * turn * turn / (kDirectionSpread * kDirectionSpread));
          earnings[weight][direction][symbol] = static_cast<int8_t>(
              Round(kMaxEarning * (weight + 1.0F) / kWeights * (likeness - kDirectionBias) /
                    std::max(kDirectionBias, 1 - kDirectionBias)));
        }
      }
    }
    return earnings;
  }();
  return table;
}

struct FlowCell {
  Offset place;  // In cells from the reference's centre.
  float direction;
  int weight;
};

struct Peak {
  int score;
  float angle;
  Offset shift;  // Of the reference's centre from the probe's.
};

std::vector<FlowCell> FlowCells(const WaveRows& rows, int step) {
  std::vector<FlowCell> cells;
  for (int row = 0; row < rows.rows(); row += step) {
    for (int column = row / step % 2 * step / 2; column < rows.columns; column += step) {
      const Wave& wave = rows.at(column, row);
      if (wave.weight == 0) continue;
      cells.push_back({{column - 0.5F * (rows.columns - 1), row - 0.5F * (rows.rows() - 1)},
                       FastAtan2(wave.ky, wave.kx) * (kDirections / kPi),
                       std::min(kWeights - 1, static_cast<int>(wave.weight * 1.5F * kWeights))});
    }
  }
  return cells;
}

}  // namespace

PoseSearch::PoseSearch(const WaveRows& probe, float max_rotation_degrees)
    : centre_{probe.centre_x(), probe.centre_y()},
      rows_(probe.rows()),
      max_rotation_degrees_(max_rotation_degrees),
      directions_(probe.columns, probe.rows(), kLines * kCellsPerLine) {
  for (int row = 0; row < probe.rows(); ++row) {
    for (int column = 0; column < probe.columns; ++column) {
      const Wave& wave = probe.at(column, row);
      constexpr float kFlowWeight = 0.2F;
      if (wave.weight > kFlowWeight)
        directions_.Set(column, row, Round(FastAtan2(wave.ky, wave.kx) * (16 / kPi)));
    }
  }
}

std::vector<Pose> PoseSearch::Find(const WaveRows& reference, const Effort& effort) const {
  constexpr float kPeaksPerAngle = 4;
  constexpr float kSameShift = 20;
  constexpr float kSameAngle = 6;
  const auto& earnings = DirectionEarnings();
  const std::vector<FlowCell> cells = FlowCells(reference, effort.cell_step);
  const int turns = Round(max_rotation_degrees_ / effort.angle_step_degrees);
  const int blocks = 1 + std::max(rows_, reference.rows()) / kShiftLanes;
  constexpr int kBlockSize = kLines * kShiftLanes;
  const Offset first_shift = {-0.5F * (kLines - 1) * kCellsPerLine, -0.5F * blocks * kShiftLanes};
  const Offset corner = (1.0F / kCellSize) * centre_ + first_shift;
  std::vector<int16_t> scores(blocks * kBlockSize);
  std::vector<Tap> taps(cells.size());
  std::vector<Peak> peaks;
  for (int turn = -turns; turn <= turns; ++turn) {
    const float angle = Radians(turn * effort.angle_step_degrees);
    const Pose turned = Pose::Rigid(angle, {}, corner);
    std::ranges::fill(scores, 0);
    for (int block = 0; block < blocks; ++block) {
      size_t count = 0;
      for (const FlowCell& cell : cells) {
        const Offset at = turned(cell.place);
        const int direction =
            Round(cell.direction + angle * (kDirections / kPi)) & (kDirections - 1);
        taps[count] = {directions_.Window(Round(at.x), Round(at.y) + block * kShiftLanes),
                       &earnings[cell.weight][direction]};
        count += taps[count].symbols != nullptr ? 1 : 0;
      }
      AddEarnings(std::span(taps).first(count), kCellsPerLine * directions_.stride(),
                  std::span(scores).subspan(block * kBlockSize, kBlockSize));
    }
    for (int i = 0; i < std::min<int>(kPeaksPerAngle, effort.poses); ++i) {
      const int best = BestShift(scores);
      const int line = best % kBlockSize / kShiftLanes;
      const int lane = best / kBlockSize * kShiftLanes + best % kShiftLanes;
      const Offset shift = {static_cast<float>(line * kCellsPerLine), static_cast<float>(lane)};
      peaks.push_back({scores[best], angle, kCellSize * (first_shift + shift)});
      for (int x = std::max(0, line - 1); x <= std::min(kLines - 1, line + 1); ++x) {
        for (int y = std::max(0, lane - 3); y <= std::min(blocks * kShiftLanes - 1, lane + 3);
             ++y) {
          scores[y / kShiftLanes * kBlockSize + x * kShiftLanes + y % kShiftLanes] = INT16_MIN;
        }
      }
    }
  }

  std::ranges::stable_sort(peaks, std::greater(), &Peak::score);
  std::vector<Peak> kept;
  std::vector<Pose> poses;
  for (const Peak& peak : peaks) {
    const auto is_same = [&](const Peak& other) {
      const Offset apart = peak.shift - other.shift;
      return std::abs(peak.angle - other.angle) < Radians(kSameAngle) &&
             Dot(apart, apart) < kSameShift * kSameShift;
    };
    if (std::ranges::any_of(kept, is_same)) continue;
    kept.push_back(peak);
    poses.push_back(Pose::Rigid(peak.angle, {reference.centre_x(), reference.centre_y()},
                                centre_ + peak.shift));
    if (std::ssize(poses) == effort.poses) break;
  }
  return poses;
}

}  // namespace whorl
