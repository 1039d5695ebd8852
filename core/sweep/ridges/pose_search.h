#ifndef WHORL_CORE_SWEEP_RIDGES_POSE_SEARCH_H_
#define WHORL_CORE_SWEEP_RIDGES_POSE_SEARCH_H_

#include <vector>

#include "core/sweep/ridges/pose.h"
#include "core/sweep/ridges/shift_scores.h"
#include "core/sweep/ridges/wave_rows.h"

namespace whorl::ridges {

// Finds how a reference may lie on one probe, from the direction of their ridges alone.
class PoseSearch {
 public:
  // How hard to look.
  struct Effort {
    float angle_step_degrees;
    int cell_step;  // Takes one reference cell in so many, each way.
    int poses;
    int stretches = 0;  // Also tries the reference so many steps longer and shorter.
  };

  PoseSearch(const WaveRows& probe, float max_rotation_degrees);

  struct Fit {
    Pose pose;
    int score = 0;
  };

  // Poses that differ from each other, best first.
  std::vector<Fit> Find(const WaveRows& reference, const Effort& effort) const;

 private:
  Offset centre_;
  int rows_;
  float max_rotation_degrees_;
  SymbolPlane directions_;
};

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_POSE_SEARCH_H_
