#ifndef WHORL_CORE_EXTRACT_OUTLINE_H_
#define WHORL_CORE_EXTRACT_OUTLINE_H_

#include <vector>

#include "core/extract/flow.h"
#include "core/extract/plane.h"
#include "core/extract/relief.h"

// The extractor's third stage: which cells show skin?

namespace whorl::extract {

// For each cell, how many cells deep it lies in the print: 1 on its rim and 0 outside.
Plane FindDepth(const Relief& relief, const Flow& flow);

struct Cell {
  int x, y;
};

// The connected groups of cells whose value exceeds `threshold`.
std::vector<std::vector<Cell>> FindRegions(const Plane& plane, float threshold);

}  // namespace whorl::extract

#endif  // WHORL_CORE_EXTRACT_OUTLINE_H_
