#ifndef WHORL_CORE_FORMATS_IMAGE_RECORD_H_
#define WHORL_CORE_FORMATS_IMAGE_RECORD_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "core/formats/record.h"

// Finger image records of ISO/IEC 19794-4:2005 and :2011, and of ANSI INCITS 381-2004.

namespace whorl {

inline constexpr std::string_view kImageRecordSignature{"FIR\0", 4};

absl::StatusOr<Record> ReadImageRecord(std::string_view file);

}  // namespace whorl

#endif  // WHORL_CORE_FORMATS_IMAGE_RECORD_H_
