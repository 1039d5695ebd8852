#ifndef WHORL_CORE_SWEEP_POSE_SEARCH_H_
#define WHORL_CORE_SWEEP_POSE_SEARCH_H_

#include <vector>

#include "core/sweep/pose.h"
#include "core/sweep/shift_scores.h"
#include "core/sweep/wave_rows.h"

namespace whorl {

// Finds how a reference may lie on one probe, from the direction of their ridges alone.
class PoseSearch {
 public:
  // How hard to look.
  struct Effort {
    float angle_step_degrees;
    int cell_step;  // Takes one reference cell in so many, each way.
    int poses;
  };

  PoseSearch(const WaveRows& probe, float max_rotation_degrees);

  // Poses that differ from each other, best first.
  std::vector<Pose> Find(const WaveRows& reference, const Effort& effort) const;

 private:
  Offset centre_;
  int rows_;
  float max_rotation_degrees_;
  SymbolPlane directions_;
};

}  // namespace whorl

#endif  // WHORL_CORE_SWEEP_POSE_SEARCH_H_
