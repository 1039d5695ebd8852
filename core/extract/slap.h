#ifndef WHORL_CORE_EXTRACT_SLAP_H_
#define WHORL_CORE_EXTRACT_SLAP_H_

#include <vector>

#include "core/image/grey_image.h"

namespace whorl {

// The fingertips in an image at 500 dpi of fingers side by side, which point up to within 45
// degrees. They come from left to right, each turned upright. Of more than `max_fingers`, the
// smallest are left out.
std::vector<GreyImage> SplitSlap(const GreyImage& slap, int max_fingers);

}  // namespace whorl

#endif  // WHORL_CORE_EXTRACT_SLAP_H_
