#include "core/sample/sweep_sample.h"

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/image/reconstruction.h"

namespace whorl {

absl::StatusOr<SampleContent> ReadSample(const Sweep& sweep, SampleOptions options) {
  WHORL_ASSIGN_OR_RETURN(const GreyImage image, ReconstructImage(sweep));
  options.dpi = image.dpi;
  WHORL_ASSIGN_OR_RETURN(SampleContent content, ReadSample(image, options));
  content.format =
      absl::StrCat("sweep of ", sweep.stripe_count(), " stripes of ", sweep.sensor().ToString());
  for (SampleFinger& finger : content.fingers) finger.dpi = sweep.sensor().dpi;
  return content;
}

}  // namespace whorl
