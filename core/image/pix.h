#ifndef WHORL_CORE_IMAGE_PIX_H_
#define WHORL_CORE_IMAGE_PIX_H_

#include <leptonica/allheaders.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "core/image/grey_image.h"

// To and from Leptonica's images. Only for this folder.

namespace whorl {

struct DestroyPix {
  void operator()(PIX* pix) const { pixDestroy(&pix); }
};
// Leptonica's functions take null, and give it for a failure.
using PixPtr = std::unique_ptr<PIX, DestroyPix>;

// Must come before any other use of Leptonica. ToPix calls it.
void SetUpLeptonica();

PixPtr ToPix(const GreyImage& image);
// `grey` has eight bits a pixel.
GreyImage FromPix(PIX* grey);

absl::StatusOr<std::string> EncodePng(const PixPtr& pix);

}  // namespace whorl

#endif  // WHORL_CORE_IMAGE_PIX_H_
