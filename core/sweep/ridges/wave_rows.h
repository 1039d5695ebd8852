#ifndef WHORL_CORE_SWEEP_RIDGES_WAVE_ROWS_H_
#define WHORL_CORE_SWEEP_RIDGES_WAVE_ROWS_H_

#include <cstdint>
#include <vector>

#include "core/sweep/ridges/wave.h"

namespace whorl::ridges {

// A sweep's stripe features at an even pace: one row of waves for each 8 pixels that the finger
// seems to have travelled. Positions are in pixels from the middle of the first cell.
struct WaveRows {
  static constexpr int kMaxRows = 128;  // 5 cm.
  static constexpr int kMaxColumns = 80;

  // The stripe that a row owes most to.
  struct Source {
    int16_t stripe = 0;
    int16_t centre_x = 0;  // Of the sensor.
  };

  int columns = 0;
  std::vector<Source> sources;
  std::vector<Wave> waves;

  int rows() const { return static_cast<int>(sources.size()); }
  float centre_x() const { return 0.5F * kCellSize * (columns - 1); }
  float centre_y() const { return 0.5F * kCellSize * (rows() - 1); }
  // The cells with ridges, each counted by how clear they are.
  float ClearCells() const {
    float sum = 0;
    for (const Wave& wave : waves) sum += wave.weight;
    return sum;
  }
  bool Contains(int column, int row) const {
    return column >= 0 && column < columns && row >= 0 && row < rows();
  }
  const Wave& at(int column, int row) const { return waves[row * columns + column]; }
};

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_WAVE_ROWS_H_
