#ifndef WHORL_CORE_FORMATS_MINUTIAE_RECORD_H_
#define WHORL_CORE_FORMATS_MINUTIAE_RECORD_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/formats/record.h"

// Finger minutiae records of ISO/IEC 19794-2 and ANSI INCITS 378.

namespace whorl {

inline constexpr std::string_view kMinutiaeRecordSignature{"FMR\0", 4};

enum class MinutiaeStandard { kIso2005, kIso2011, kAnsi2004, kAnsi2009 };

// Such as "ISO/IEC 19794-2:2005".
std::string_view Name(MinutiaeStandard standard);

// ISO and ANSI share their signatures and versions but not their unit of angle, so a record is of
// the standard whose structure accounts for its bytes. Extended data is skipped.
absl::StatusOr<Record> ReadMinutiaeRecord(std::string_view file);

// A view at 500 dpi of `minutiae`, which make a valid Print. They are moved only if a record could
// not hold their coordinates, and the size grows to hold them.
MinutiaeView ToView(std::span<const RatedMinutia> minutiae, int position_code, int width = 0,
                    int height = 0);

// `views` are 1 to kMaxViewsInRecord results of ToView, with at most 255 minutiae each. Coordinates
// are rounded to pixels, and angles to 1.4 degrees by ISO and to 2 by ANSI.
std::string WriteMinutiaeRecord(std::span<const MinutiaeView> views, MinutiaeStandard standard);

}  // namespace whorl

#endif  // WHORL_CORE_FORMATS_MINUTIAE_RECORD_H_
