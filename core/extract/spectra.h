#ifndef WHORL_CORE_EXTRACT_SPECTRA_H_
#define WHORL_CORE_EXTRACT_SPECTRA_H_

#include <array>
#include <vector>

#include "core/extract/plane.h"
#include "core/extract/relief.h"

// The power spectrum of the 32 x 32 pixels around each cell. Ridges are one sharp peak in it;
// creases, pores and dirt are others.

namespace whorl::extract {

// A wave, in cycles a pixel. Half of the plane is enough, since the image is real.
struct Wave {
  float x, y;
};

inline constexpr int kFrequencies = 8;
inline constexpr int kBins = 2 * kFrequencies * kFrequencies;

constexpr float Frequency(int index) { return (static_cast<float>(index) + 0.5F) / 38; }
constexpr Wave WaveOf(int bin) {
  const float x = Frequency(bin / 2 % kFrequencies);
  return {bin % 2 == 0 ? x : -x, Frequency(bin / 2 / kFrequencies)};
}

// The spectra of kMaxLanes cells in a row, from the one at (x, y).
struct SpectrumRun {
  int x, y;
  alignas(64) std::array<std::array<float, kMaxLanes>, kBins> power;
};

// Leaves out the runs in which the image is flat.
std::vector<SpectrumRun> FindSpectra(const Relief& relief);

}  // namespace whorl::extract

#endif  // WHORL_CORE_EXTRACT_SPECTRA_H_
