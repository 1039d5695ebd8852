#ifndef WHORL_CORE_EXTRACT_RELIEF_H_
#define WHORL_CORE_EXTRACT_RELIEF_H_

#include "core/extract/plane.h"
#include "core/image/grey_image.h"

// The extractor's first stage: take away what the sensor, the light and the pressure add.

namespace whorl::extract {

struct Relief {
  // For each pixel, in whole cells: about 1 on a ridge, -1 in a valley and 0 where the image is
  // flat.
  Plane height;
  // For each cell: the mean grey level, and the ridges' amplitude as a share of `typical_contrast`.
  Plane grey, contrast;
  // In grey levels, where the image has most detail.
  float typical_contrast;
};

Relief FindRelief(const GreyImage& image);

}  // namespace whorl::extract

#endif  // WHORL_CORE_EXTRACT_RELIEF_H_
