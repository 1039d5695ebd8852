#ifndef WHORL_CORE_EXTRACT_OUTLINE_H_
#define WHORL_CORE_EXTRACT_OUTLINE_H_

#include "core/extract/flow.h"
#include "core/extract/plane.h"
#include "core/extract/relief.h"

// The extractor's third stage: which cells show skin?

namespace whorl::extract {

struct OutlineOptions {
  // The least clarity, where the contrast is fair. It is generous, since the rater has the last
  // word.
  float least_skin = 0.25F;
  // An island smaller than this share of the largest is dirt, or another finger's edge.
  float least_island = 0.25F;
};

// For each cell, how many cells deep it lies in the print: 1 on its rim and 0 outside.
Plane FindDepth(const Relief& relief, const Flow& flow, const OutlineOptions& options = {});

}  // namespace whorl::extract

#endif  // WHORL_CORE_EXTRACT_OUTLINE_H_
