#ifndef WHORL_CORE_SAMPLE_SWEEP_SAMPLE_H_
#define WHORL_CORE_SAMPLE_SWEEP_SAMPLE_H_

#include "absl/status/statusor.h"
#include "core/sample/sample.h"
#include "core/sweep/sweep.h"

namespace whorl {

// Reads the image that is reconstructed from `sweep`, which holds one finger. The resolution is the
// sensor's, whatever `options` say.
absl::StatusOr<SampleContent> ReadSample(const Sweep& sweep, SampleOptions options = {});

}  // namespace whorl

#endif  // WHORL_CORE_SAMPLE_SWEEP_SAMPLE_H_
