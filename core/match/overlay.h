#ifndef WHORL_CORE_MATCH_OVERLAY_H_
#define WHORL_CORE_MATCH_OVERLAY_H_

#include <cstdint>

#include "core/minutiae/placement.h"
#include "core/minutiae/print.h"
#include "hwy/aligned_allocator.h"

namespace whorl {

// A probe drawn as a map, for a first look at the prints that an index puts forward. For each place
// and direction, the map holds the probe's nearest minutia and how well the direction suits the
// ridges there, so a look takes one read for each minutia of the reference: a twentieth of the time
// of a comparison. Thread-safe.
class Overlay {
 public:
  struct Map {
    int left, top;  // In pixels from the probe's centre.
    int columns, rows;
    hwy::AlignedFreeUniquePtr<int32_t[]> cells;
  };

  explicit Overlay(PrintView probe);

  // A rough log2 likelihood ratio that `reference` is the probe's finger, near this placement.
  float Fit(PrintView reference, Placement placement) const;

 private:
  Map map_;
};

}  // namespace whorl

#endif  // WHORL_CORE_MATCH_OVERLAY_H_
