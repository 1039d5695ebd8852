#include "core/sweep/ridges/overlay_search.h"

#include <algorithm>
#include <utility>

namespace whorl::ridges {
namespace {

constexpr PoseSearch::Effort kThorough = {
    .angle_step_degrees = 5, .cell_step = 2, .poses = 10, .stretches = 1};
constexpr PoseSearch::Effort kHasty = {.angle_step_degrees = 10, .cell_step = 3, .poses = 1};
// Pixels across that the aligner searches: around a pose from the flow, and around its own.
constexpr int kWideWindow = 24;
constexpr int kNarrowWindow = 20;
constexpr size_t kOverlays = 3;

}  // namespace

OverlaySearch::OverlaySearch(WaveRows probe, float max_rotation_degrees)
    : probe_(std::move(probe)), poses_(probe_, max_rotation_degrees), aligner_(probe_) {}

std::vector<Overlay> OverlaySearch::Find(const WaveRows& reference) const {
  std::vector<Alignment> alignments;
  for (const PoseSearch::Fit& fit : poses_.Find(reference, kThorough)) {
    alignments.push_back(aligner_.Align(reference, fit.pose, kWideWindow));
  }
  std::ranges::stable_sort(alignments, std::greater(), &Alignment::score);
  std::vector<Overlay> overlays;
  for (size_t i = 0; i < std::min(kOverlays, alignments.size()); ++i) {
    Warp warp = aligner_.Align(reference, alignments[i].warp.BestPose(), kNarrowWindow).warp;
    std::vector<CellPair> pairs = Relax(probe_, reference, warp);
    const Evidence evidence = GatherEvidence(reference, warp, pairs);
    overlays.push_back({std::move(warp), std::move(pairs), evidence});
  }
  return overlays;
}

float OverlaySearch::Glance(const WaveRows& reference) const {
  const PoseSearch::Fit fit = poses_.Find(reference, kHasty)[0];
  return fit.score + aligner_.Align(reference, fit.pose, kWideWindow).score;
}

}  // namespace whorl::ridges
