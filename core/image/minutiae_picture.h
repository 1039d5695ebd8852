#ifndef WHORL_CORE_IMAGE_MINUTIAE_PICTURE_H_
#define WHORL_CORE_IMAGE_MINUTIAE_PICTURE_H_

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "core/image/grey_image.h"
#include "core/minutiae/minutia.h"

namespace whorl {

struct PicturePanel {
  // If it is empty, the minutiae are drawn on white.
  const GreyImage& image;
  std::span<const RatedMinutia> minutiae;
};

// A colour PNG of the panels in rows. A minutia is a ring with a tail along its direction: red for
// an ending, blue for a bifurcation and green if the type is unknown.
absl::StatusOr<std::string> DrawMinutiae(std::span<const PicturePanel> panels);

}  // namespace whorl

#endif  // WHORL_CORE_IMAGE_MINUTIAE_PICTURE_H_
