#ifndef WHORL_CORE_FORMATS_ISO_MINUTIAE_H_
#define WHORL_CORE_FORMATS_ISO_MINUTIAE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/minutiae/finger.h"

// Finger minutiae records of ISO/IEC 19794-2:2005.

namespace whorl {

inline constexpr std::string_view kMinutiaeRecordSignature{"FMR\0", 4};

// One finger for each view in `record`; extended data is skipped. INVALID_ARGUMENT, with the cause,
// if the record is malformed or any view is unusable.
absl::StatusOr<std::vector<Finger>> ReadIsoMinutiae(std::string_view record);

// A single-view record at 500 dpi that reads back as `finger`.
std::string WriteIsoMinutiae(const Finger& finger);

}  // namespace whorl

#endif  // WHORL_CORE_FORMATS_ISO_MINUTIAE_H_
