#include "core/sweep/ridges/pose_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace whorl::ridges {
namespace {

constexpr int kLines = 16;
constexpr int kCellsPerLine = 2;  // So the search reaches 128 pixels to either side.
constexpr int kDirections = 64;   // In half a turn.
constexpr int kWeights = 4;

// [weight][a reference cell's direction]
const auto& DirectionEarnings() {
  static const auto table = [] {
    constexpr float kDirectionSpread = 16;
    constexpr float kDirectionBias = 0.55F;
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

// One cell in `step` each way, staggered, of a reference that is made `stretch` times as long.
std::vector<FlowCell> FlowCells(const WaveRows& rows, int step, float stretch) {
  std::vector<FlowCell> cells;
  for (int row = 0; row < rows.rows(); row += step) {
    for (int column = row / step % 2 * step / 2; column < rows.columns; column += step) {
      const Wave& wave = rows.at(column, row);
      if (wave.weight == 0) continue;
      cells.push_back(
          {{column - 0.5F * (rows.columns - 1), stretch * (row - 0.5F * (rows.rows() - 1))},
           FastAtan2(wave.ky, stretch * wave.kx) * (kDirections / kPi),
           std::min(kWeights - 1, static_cast<int>(wave.weight * 1.5F * kWeights))});
    }
  }
  return cells;
}

struct Peak {
  int score;
  float stretch;
  float angle;
  Offset shift;  // Of the reference's centre from the probe's.

  bool IsNear(const Peak& other) const {
    constexpr float kSameShift = 20;
    constexpr float kSameDegrees = 6;
    const Offset apart = shift - other.shift;
    return stretch == other.stretch && std::abs(angle - other.angle) < Radians(kSameDegrees) &&
           Dot(apart, apart) < kSameShift * kSameShift;
  }
};

// How well a reference's flow fits a probe's at every shift, for one angle at a time.
class ShiftMap {
 public:
  ShiftMap(const SymbolPlane& probe, Offset probe_centre, int rows)
      : probe_(probe),
        blocks_(1 + rows / kShiftLanes),
        first_shift_{-0.5F * (kLines - 1) * kCellsPerLine, -0.5F * blocks_ * kShiftLanes},
        corner_((1.0F / kCellSize) * probe_centre + first_shift_),
        scores_(blocks_ * kBlockSize) {}

  void Score(std::span<const FlowCell> cells, float angle) {
    const auto& earnings = DirectionEarnings();
    const Pose turned = Pose::Rigid(angle, {}, corner_);
    std::ranges::fill(scores_, 0);
    taps_.resize(cells.size());
    for (int block = 0; block < blocks_; ++block) {
      size_t count = 0;
      for (const FlowCell& cell : cells) {
        const Offset at = turned(cell.place);
        const int direction = Round(cell.direction + angle * (kDirections / kPi));
        taps_[count] = {probe_.Window(Round(at.x), Round(at.y) + block * kShiftLanes),
                        &earnings[cell.weight][direction & (kDirections - 1)]};
        count += taps_[count].symbols != nullptr ? 1 : 0;
      }
      AddEarnings(std::span(taps_).first(count), kCellsPerLine * probe_.stride(),
                  std::span(scores_).subspan(block * kBlockSize, kBlockSize));
    }
  }

  // The best score and its shift in pixels. Later calls pass over the shifts around it.
  std::pair<int, Offset> TakePeak() {
    const int best = BestShift(scores_);
    const int score = scores_[best];
    const int line = best % kBlockSize / kShiftLanes;
    const int lane = best / kBlockSize * kShiftLanes + best % kShiftLanes;
    for (int x = std::max(0, line - 1); x <= std::min(kLines - 1, line + 1); ++x) {
      for (int y = std::max(0, lane - 3); y <= std::min(blocks_ * kShiftLanes - 1, lane + 3); ++y) {
        scores_[y / kShiftLanes * kBlockSize + x * kShiftLanes + y % kShiftLanes] = INT16_MIN;
      }
    }
    const Offset shift = {static_cast<float>(line * kCellsPerLine), static_cast<float>(lane)};
    return {score, kCellSize * (first_shift_ + shift)};
  }

 private:
  static constexpr int kBlockSize = kLines * kShiftLanes;

  const SymbolPlane& probe_;
  int blocks_;
  Offset first_shift_;  // In cells.
  Offset corner_;
  std::vector<int16_t> scores_;
  std::vector<Tap> taps_;
};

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

std::vector<PoseSearch::Fit> PoseSearch::Find(const WaveRows& reference,
                                              const Effort& effort) const {
  constexpr int kPeaksPerAngle = 4;
  constexpr float kStretchStep = 1.14F;
  const int turns = Round(max_rotation_degrees_ / effort.angle_step_degrees);
  ShiftMap map(directions_, centre_, std::max(rows_, reference.rows()));
  std::vector<Peak> peaks;
  for (int power = -effort.stretches; power <= effort.stretches; ++power) {
    const float stretch = std::pow(kStretchStep, static_cast<float>(power));
    const std::vector<FlowCell> cells = FlowCells(reference, effort.cell_step, stretch);
    for (int turn = -turns; turn <= turns; ++turn) {
      const float angle = Radians(std::clamp(turn * effort.angle_step_degrees,
                                             -max_rotation_degrees_, max_rotation_degrees_));
      map.Score(cells, angle);
      for (int i = 0; i < std::min(kPeaksPerAngle, effort.poses); ++i) {
        const auto [score, shift] = map.TakePeak();
        peaks.push_back({score, stretch, angle, shift});
      }
    }
  }

  std::ranges::stable_sort(peaks, std::greater(), &Peak::score);
  std::vector<Peak> kept;
  std::vector<Fit> poses;
  for (const Peak& peak : peaks) {
    if (std::ranges::any_of(kept, [&](const Peak& other) { return peak.IsNear(other); })) continue;
    kept.push_back(peak);
    Pose pose = Pose::Rigid(peak.angle, {reference.centre_x(), peak.stretch * reference.centre_y()},
                            centre_ + peak.shift);
    pose.along = peak.stretch * pose.along;
    poses.push_back({pose, peak.score});
    if (std::ssize(poses) == effort.poses) break;
  }
  return poses;
}

}  // namespace whorl::ridges
