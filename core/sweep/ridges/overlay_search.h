#ifndef WHORL_CORE_SWEEP_RIDGES_OVERLAY_SEARCH_H_
#define WHORL_CORE_SWEEP_RIDGES_OVERLAY_SEARCH_H_

#include <vector>

#include "core/sweep/ridges/evidence.h"
#include "core/sweep/ridges/pose_search.h"
#include "core/sweep/ridges/ridge_aligner.h"

namespace whorl::ridges {

// One way to lay a reference on a probe.
struct Overlay {
  Warp warp;
  std::vector<CellPair> pairs;
  Evidence evidence;
};

// The stages of the default matcher, for one probe and any number of references. Thread-safe.
class OverlaySearch {
 public:
  OverlaySearch(WaveRows probe, float max_rotation_degrees);
  OverlaySearch(const OverlaySearch&) = delete;

  const WaveRows& probe() const { return probe_; }

  // The few likeliest overlays; at least one.
  std::vector<Overlay> Find(const WaveRows& reference) const;
  // A cheap guess at how good the best of those is.
  float Glance(const WaveRows& reference) const;

 private:
  WaveRows probe_;
  PoseSearch poses_;
  RidgeAligner aligner_;
};

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_OVERLAY_SEARCH_H_
