#ifndef WHORL_CORE_EXTRACT_FLOW_H_
#define WHORL_CORE_EXTRACT_FLOW_H_

#include "core/extract/plane.h"
#include "core/extract/relief.h"

// The extractor's second stage: which way do the ridges run in each cell, and how far apart? Each
// cell picks the peak of its spectrum that its surroundings make likely, which sees past creases.

namespace whorl::extract {

struct Flow {
  // The direction across the ridges with its angle doubled, so that opposite directions are one.
  // The vector is longer where it is surer.
  Plane cos, sin;
  // In ridges a pixel.
  Plane frequency;
  // The share of the cell's detail that is such ridges, from 0 to 1.
  Plane clarity;
};

Flow FindFlow(const Relief& relief);

}  // namespace whorl::extract

#endif  // WHORL_CORE_EXTRACT_FLOW_H_
