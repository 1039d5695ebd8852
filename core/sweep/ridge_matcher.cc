#include "core/sweep/ridge_matcher.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/status_macros.h"
#include "core/sweep/evidence.h"
#include "core/sweep/pose_search.h"
#include "core/sweep/ridge_aligner.h"
#include "core/sweep/stored_rows.h"

namespace whorl {
namespace {

constexpr float kPoses = 8;
constexpr float kRefined = 2;
constexpr float kAngleStep = 5;
constexpr float kLines1 = 32;
constexpr float kLines2 = 16;

std::vector<AlignmentStep> PathOf(const WaveRows& probe, const WaveRows& reference,
                                  const Warp& warp, std::span<const CellPair> pairs) {
  std::vector<AlignmentStep> path;
  for (auto first = pairs.begin(); first != pairs.end();) {
    const auto last =
        std::find_if(first, pairs.end(), [&](auto& p) { return p.row != first->row; });
    const CellPair& middle = first[(last - first) / 2];
    const WaveRows::Source from = probe.sources[Round(middle.place.y / kCellSize)];
    const WaveRows::Source to = reference.sources[middle.row];
    path.push_back({from.stripe, to.stripe,
                    (middle.column * kCellSize - to.centre_x) - (middle.place.x - from.centre_x),
                    -Degrees(warp.pose.angle())});
    first = last;
  }
  std::ranges::stable_sort(path, {}, &AlignmentStep::probe_stripe);
  return path;
}

class RidgeProbe final : public SweepProbe {
 public:
  RidgeProbe(WaveRows rows, float max_rotation_degrees)
      : rows_(std::move(rows)), poses_(rows_, max_rotation_degrees), aligner_(rows_) {}

  absl::StatusOr<SweepMatch> Compare(std::string_view features) const override {
    const std::optional<WaveRows> reference = UnpackRows(features);
    if (!reference) return absl::DataLossError("a sweep's stored features are damaged");
    std::vector<Alignment> alignments;
    for (const Pose& pose : poses_.Find(*reference, {kAngleStep, 2, static_cast<int>(kPoses)})) {
      alignments.push_back(aligner_.Align(*reference, pose, kLines1));
    }
    std::ranges::sort(alignments, std::greater(), &Alignment::score);
    SweepMatch best;
    for (size_t i = 0; i < std::min<size_t>(kRefined, alignments.size()); ++i) {
      Alignment fine = aligner_.Align(*reference, alignments[i].warp.BestPose(), kLines2);
      const std::vector<CellPair> pairs = Relax(rows_, *reference, fine.warp);
      const float similarity = WeighEvidence(fine.warp, pairs);
      if (similarity <= best.similarity) continue;
      best = {similarity, similarity, PathOf(rows_, *reference, fine.warp, pairs)};
    }
    return best;
  }

  float Screen(std::string_view signature) const override {
    const std::optional<WaveRows> reference = UnpackRows(signature);
    if (!reference) return -INFINITY;
    return aligner_.Align(*reference, poses_.Find(*reference, {10, 3, 1})[0], 32).score;
  }

 private:
  WaveRows rows_;
  PoseSearch poses_;
  RidgeAligner aligner_;
};

class Matcher final : public SweepMatcher {
 public:
  std::string_view name() const override { return kDefaultSweepMatcher; }
  std::string_view version() const override { return "default/1"; }

  absl::StatusOr<SweepReference> Prepare(const Sweep& sweep) const override {
    WHORL_ASSIGN_OR_RETURN(const WaveRows rows, PaceSweep(sweep));
    return SweepReference{PackRows(rows), PackRows(rows)};
  }

  absl::StatusOr<SweepReference> PrepareTouch(int width,
                                              std::span<const uint8_t> pixels) const override {
    WHORL_ASSIGN_OR_RETURN(const WaveRows rows, TouchRows(width, pixels));
    return SweepReference{PackRows(rows), PackRows(rows)};
  }

  absl::StatusOr<std::unique_ptr<SweepProbe>> Probe(const Sweep& sweep,
                                                    float max_rotation_degrees) const override {
    WHORL_ASSIGN_OR_RETURN(WaveRows rows, PaceSweep(sweep));
    return std::make_unique<RidgeProbe>(std::move(rows), max_rotation_degrees);
  }
};

}  // namespace

const SweepMatcher& RidgeMatcher() {
  static const auto* matcher = new Matcher;
  return *matcher;
}

}  // namespace whorl
