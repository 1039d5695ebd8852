#ifndef WHORL_CORE_EXTRACT_RIDGES_H_
#define WHORL_CORE_EXTRACT_RIDGES_H_

#include "core/extract/flow.h"
#include "core/extract/plane.h"
#include "core/extract/relief.h"
#include "core/image/grey_image.h"

namespace whorl::extract {

// The first three stages' view of an image at 500 dpi.
struct Ridges {
  explicit Ridges(const GreyImage& image);

  Relief relief;
  Flow flow;
  Plane depth;

  // Over the cells of the print.
  int cells = 0;
  float mean_clarity = 0;
  float mean_frequency = 0;
  // 1 if the ridges all run one way, and 0 if they run every way alike.
  float straightness = 0;
};

}  // namespace whorl::extract

#endif  // WHORL_CORE_EXTRACT_RIDGES_H_
