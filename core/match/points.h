#ifndef WHORL_CORE_MATCH_POINTS_H_
#define WHORL_CORE_MATCH_POINTS_H_

#include <array>
#include <complex>
#include <cstdint>

#include "core/minutiae/print.h"

namespace whorl {

// The most 32-bit lanes that a kernel uses at once. Columns are padded to a multiple of it.
inline constexpr int kMaxLanes = 16;

constexpr int PadToLanes(int count) { return (count + kMaxLanes - 1) / kMaxLanes * kMaxLanes; }

// One value for each minutia of a print. Left uninitialised: a comparison fills dozens of these,
// and mostly just their first fifth.
template <typename T>
struct alignas(64) Column : std::array<T, PadToLanes(kMaxMinutiae)> {};

// Minutiae laid out for vector code. Padding lies so far away that it is nobody's neighbour.
struct Points {
  static constexpr float kFarAway = 1e5;

  // A direction is the unit vector (cos, sin).
  Column<float> x, y, cos, sin;
  // 1 for an ending, -1 for a bifurcation, 0 if unknown: a product tells whether two agree.
  Column<float> type;
  int count;
};

// The direction of each of the packed steps.
const std::array<std::complex<float>, 256>& UnitVectors();

// A print as it was captured, with the directions also in their packed steps.
struct UnpackedPrint : Points {
  explicit UnpackedPrint(PrintView print);

  Column<int32_t> direction_steps;
};

}  // namespace whorl

#endif  // WHORL_CORE_MATCH_POINTS_H_
