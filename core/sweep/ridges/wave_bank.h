#ifndef WHORL_CORE_SWEEP_RIDGES_WAVE_BANK_H_
#define WHORL_CORE_SWEEP_RIDGES_WAVE_BANK_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/sweep/ridges/wave.h"

namespace whorl::ridges {

// Fits a plane wave to each cell of a band of a few lines, by least squares over a grid of wave
// vectors. A fit needs no pixel from above or below the band, as a filter would.
class WaveBank {
 public:
  static constexpr int kMaxLines = 8;
  static constexpr int kTaps = 3 * kCellSize;  // A cell's window reaches over its two neighbours.
  static constexpr int kAcross = 7;            // Values of kx, from 0.
  static constexpr int kAlong = 5;             // Values of ky, from 0; each has a negative too.
  static constexpr int kVectors = kAcross * (2 * kAlong - 1);

  // The weights that the kernels apply.
  struct Basis {
    int lines;
    float across_cos[kAcross][kTaps / 2];  // With the window; the right half of each.
    float across_sin[kAcross][kTaps / 2];
    float along_cos[kAlong][kMaxLines];
    float along_sin[kAlong][kMaxLines];
    float cos_mean[kVectors];
    float cos_scale[kVectors];  // Makes each projection one on a unit vector.
    float sin_scale[kVectors];
    bool is_ridge[kVectors];  // Whether fingers have this spacing.
  };

  // One band's projections. The arrays are [vector][cell], with a margin of cells.
  struct Response {
    std::vector<float> cos;
    std::vector<float> sin;
    std::vector<float> share;     // Of the window's variance that the wave explains.
    std::vector<float> variance;  // [cell]
  };

  WaveBank(int width, int lines);

  int cells() const { return cells_; }

  // `band` is lines x width pixels at 500 dpi.
  void Project(std::span<const uint8_t> band, Response& response);
  // Each cell's wave, with the share that it explains as its weight, and its amplitude. The bands
  // `before` and `after` help to choose the wave vector; they may be `band` itself.
  void Choose(const Response& before, const Response& band, const Response& after,
              std::span<Wave> waves, std::span<float> amplitudes);

 private:
  int width_;
  int cells_;
  int stride_;
  Basis basis_ = {};
  std::vector<float> pixels_;  // [line][x within a cell][cell]
  std::vector<float> votes_;   // [vector][cell]
  std::vector<float> best_;    // [cell]
};

}  // namespace whorl::ridges

#endif  // WHORL_CORE_SWEEP_RIDGES_WAVE_BANK_H_
