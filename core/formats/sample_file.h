#ifndef WHORL_CORE_FORMATS_SAMPLE_FILE_H_
#define WHORL_CORE_FORMATS_SAMPLE_FILE_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/minutiae/finger.h"

namespace whorl {

// The fingers in a file of any supported format, which is recognised by its signature. A known
// `position` overrides the file's own, unless the file holds several positions. Every failure is
// INVALID_ARGUMENT with the cause.
absl::StatusOr<std::vector<Finger>> ReadSampleFile(std::string_view bytes,
                                                   Position position = kUnknownPosition);

}  // namespace whorl

#endif  // WHORL_CORE_FORMATS_SAMPLE_FILE_H_
