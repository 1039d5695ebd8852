#ifndef WHORL_CORE_FORMATS_RECORD_PARTS_H_
#define WHORL_CORE_FORMATS_RECORD_PARTS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "core/formats/big_endian.h"
#include "core/minutiae/minutia.h"

// What the parsers of several standards share.

namespace whorl {

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// The standards count whole pixels a centimetre, and mean 500 dpi by this.
inline constexpr int kPerCmAtCoreDpi = 197;

constexpr float PerCmToDpi(uint32_t per_cm) {
  return static_cast<float>(per_cm) * kCoreDpi / kPerCmAtCoreDpi;
}

// Image records name their unit: 1 is pixels an inch and 2 pixels a centimetre. Any other leaves
// only an aspect ratio, and gives 0.
constexpr float ToDpi(uint32_t unit, uint32_t pixels) {
  if (unit == 1) return static_cast<float>(pixels);
  return unit == 2 ? PerCmToDpi(pixels) : 0;
}

// Type 0 is "other", and 3 is reserved.
constexpr MinutiaType ToMinutiaType(uint32_t code) {
  return code <= 2 ? static_cast<MinutiaType>(code) : MinutiaType::kUnknown;
}

// Reads what starts each view in all parts of ISO/IEC 19794:2011, after its length: the date, the
// device, the quality scores and any certifications. Returns the first quality score, or 0.
inline uint32_t ReadCaptureDetails(BigEndianReader& reader, bool certified) {
  reader.Bytes(14);
  BigEndianReader scores(reader.Bytes(5 * size_t{reader.Unsigned(1)}));
  if (certified) reader.Bytes(3 * size_t{reader.Unsigned(1)});
  return scores.Unsigned(1);
}

}  // namespace whorl

#endif  // WHORL_CORE_FORMATS_RECORD_PARTS_H_
