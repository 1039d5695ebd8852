#ifndef WHORL_CORE_SWEEP_RIDGES_WARP_H_
#define WHORL_CORE_SWEEP_RIDGES_WARP_H_

#include <vector>

#include "core/sweep/ridges/pose.h"
#include "core/sweep/ridges/wave_rows.h"

namespace whorl::ridges {

// A reference's cells move in tiles of this many.
inline constexpr int kTileColumns = 4;
inline constexpr int kTileRows = 3;

// An elastic map from a reference's rows to a probe's: a pose, and each tile's shift from there.
struct Warp {
  struct Tile {
    Offset shift;
    float weight = 0;  // How much of the tile has ridges in both sweeps.
  };

  Pose pose;
  int columns = 0;
  int rows = 0;
  std::vector<Tile> tiles;

  Warp(const Pose& pose, const WaveRows& reference)
      : pose(pose),
        columns((reference.columns + kTileColumns - 1) / kTileColumns),
        rows((reference.rows() + kTileRows - 1) / kTileRows),
        tiles(columns * rows) {}

  // The pose that leaves the tiles least to shift.
  Pose BestPose() const;
};

// A reference cell and what the probe shows in its place.
struct CellPair {
  int column = 0;
  int row = 0;
  Offset place;    // In the probe.
  Wave reference;  // As the probe would see it.
  Wave probe;      // Facing `reference`, and carried on to `place`.
};

// Bends `warp` to a fraction of a pixel, until the ridges of the two sweeps agree best at the least
// strain. Returns the cells that both have ridges in.
std::vector<CellPair> Relax(const WaveRows& probe, const WaveRows& reference, Warp& warp);

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_WARP_H_
