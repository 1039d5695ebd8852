#ifndef WHORL_CORE_FORMATS_ISO_MINUTIAE_H_
#define WHORL_CORE_FORMATS_ISO_MINUTIAE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/minutiae/finger.h"

// Fingers as minutiae records, for code that keeps or exchanges its own templates. What users
// send goes through core/sample.

namespace whorl {

// One finger for each view in `record`. INVALID_ARGUMENT, with the cause, if the record is
// malformed or any view is unusable.
absl::StatusOr<std::vector<Finger>> ReadIsoMinutiae(std::string_view record);

// A single-view record of ISO/IEC 19794-2:2005 at 500 dpi that reads back as `finger`.
std::string WriteIsoMinutiae(const Finger& finger);

}  // namespace whorl

#endif  // WHORL_CORE_FORMATS_ISO_MINUTIAE_H_
