#ifndef WHORL_CORE_SWEEP_RIDGES_RIDGE_ALIGNER_H_
#define WHORL_CORE_SWEEP_RIDGES_RIDGE_ALIGNER_H_

#include <array>

#include "core/sweep/ridges/pose.h"
#include "core/sweep/ridges/shift_scores.h"
#include "core/sweep/ridges/warp.h"
#include "core/sweep/ridges/wave_rows.h"

namespace whorl::ridges {

struct Alignment {
  Warp warp;
  int score = 0;  // What the cells earn, less the cost of the slips between tiles.
};

// Lays a reference's ridges on those of one probe.
//
// This is the paper's Viterbi search along the sweep, with a richer state: the sideways shift as
// well as the row. Each row of tiles may also bend, by a search of its own from both ends to the
// middle, which takes up what is left of the rotation and the skin's distortion.
class RidgeAligner {
 public:
  explicit RidgeAligner(const WaveRows& probe);

  // The best warp that stays near `pose`: within `lines` pixels across and 32 along. `lines` is a
  // multiple of 4, up to kMaxSlipLines.
  Alignment Align(const WaveRows& reference, const Pose& pose, int lines) const;

 private:
  // Adds what one tile's cells earn to `scores`, and returns the tile's weight.
  float ScoreTile(const WaveRows& reference, const Pose& pose, int tile_column, int tile_row,
                  std::span<int16_t> scores) const;

  const WaveRows& probe_;
  // The phase at every second pixel, of waves that face right and of waves that face down. Each is
  // smooth where the other flips its sign.
  std::array<SymbolPlane, 2> phases_;
};

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_RIDGE_ALIGNER_H_
