#ifndef WHORL_CORE_IMAGE_RECONSTRUCTION_H_
#define WHORL_CORE_IMAGE_RECONSTRUCTION_H_

#include "absl/status/statusor.h"
#include "core/image/grey_image.h"
#include "core/sweep/sweep.h"

namespace whorl {

// An area image at 500 dpi from a sweep, with the distortion of the line scan corrected. Corrupted
// stripes are left out, and where stripes leave a gap the ridges on both sides are carried across
// it. INVALID_ARGUMENT with the cause for a sweep that the matchers would refuse, or that spans
// more than 10 cm.
absl::StatusOr<GreyImage> ReconstructImage(const Sweep& sweep);

}  // namespace whorl

#endif  // WHORL_CORE_IMAGE_RECONSTRUCTION_H_
