#ifndef WHORL_CORE_SEARCH_VERIFY_H_
#define WHORL_CORE_SEARCH_VERIFY_H_

#include <span>

#include "absl/status/statusor.h"
#include "core/minutiae/finger.h"

namespace whorl {

// The fused score of `probe` against one subject's `enrolled` fingers, the same that a search
// gives. INVALID_ARGUMENT if no two of their positions may be the same finger.
absl::StatusOr<float> Verify(std::span<const Finger> probe, std::span<const Finger> enrolled,
                             float max_rotation_degrees = 180);

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_VERIFY_H_
