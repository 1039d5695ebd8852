#ifndef WHORL_CORE_EXTRACT_EXTRACTOR_H_
#define WHORL_CORE_EXTRACT_EXTRACTOR_H_

#include <vector>

#include "absl/status/statusor.h"
#include "core/image/grey_image.h"
#include "core/minutiae/minutia.h"

namespace whorl {

// Rises with each release whose extractor finds other minutiae, so that a gallery can be redone.
inline constexpr int kExtractorVersion = 1;

struct Extraction {
  // Best first, and at least kMinMinutiae.
  std::vector<RatedMinutia> minutiae;
  // From 0 to 100. Low values predict a failure to match.
  int quality = 0;
  // The mean distance from ridge to ridge. An adult's is 7 to 11 at 500 dpi.
  float ridge_period_px = 0;
  // Grows with the area, contrast and clarity of the ridges. Of one image at several scales, and
  // divided by the number of pixels, it is highest at the true one.
  float ridge_evidence = 0;
  // Whether the ridges are light on a dark ground. The minutiae's types allow for it.
  bool inverted = false;
};

// Finds the minutiae of one finger in a non-empty image that is taken to be at 500 dpi.
// INVALID_ARGUMENT, with the cause, if it is blank, saturated or no fingerprint, or shows too
// little of one. Thread-safe.
absl::StatusOr<Extraction> Extract(const GreyImage& image);

}  // namespace whorl

#endif  // WHORL_CORE_EXTRACT_EXTRACTOR_H_
