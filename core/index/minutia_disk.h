#ifndef WHORL_CORE_INDEX_MINUTIA_DISK_H_
#define WHORL_CORE_INDEX_MINUTIA_DISK_H_

#include <cstddef>
#include <vector>

#include "absl/status/status.h"
#include "core/minutiae/print.h"

// Section 2.1 of "A Fingerprint Indexing Scheme with Robustness against Sample Translation and
// Rotation", with two corrections that the title needs: the bearing (Equation 2) is taken from the
// central minutia's direction, and the difference of directions (Equation 3) wraps around.

namespace whorl {

// A neighbour as its disk's centre sees it, in steps of 5 pixels and 5 degrees.
struct AlignedMinutia {
  static constexpr int kStep = 5;
  static constexpr int kBearings = 360 / kStep;
  static constexpr int kDifferences = 180 / kStep + 1;

  // Numbers the possible values from 0, nearest first.
  size_t Code() const { return (distance * kBearings + bearing) * kDifferences + difference; }
  static AlignedMinutia FromCode(size_t code);
  // How many codes a disk of this radius has.
  static size_t CodeCount(float radius_px);

  int distance, bearing, difference;  // The paper's r, alpha and theta.
};

absl::Status CheckDiskRadius(float radius_px);

// The other minutiae within `radius_px` of `print[centre]`.
std::vector<AlignedMinutia> MinutiaDisk(PrintView print, size_t centre, float radius_px);

}  // namespace whorl

#endif  // WHORL_CORE_INDEX_MINUTIA_DISK_H_
