#ifndef WHORL_CORE_FORMATS_XYT_H_
#define WHORL_CORE_FORMATS_XYT_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "core/formats/record.h"

// NBIS's text format: a line of x, y, theta and an optional quality for each minutia.

namespace whorl {

// Nothing in a file says which it follows, and the wrong one mirrors the print.
enum class XytConvention {
  kUnnamed,
  // mindtct's default: y runs up, and theta is in degrees, opposite to ISO's direction.
  kNbis,
  // mindtct -m1: y runs down, and theta is ISO's direction in units of two degrees.
  kM1,
};

// Whether `file` is text that starts, after any title or header, with a row of numbers.
bool LooksLikeXyt(std::string_view file);

absl::StatusOr<Record> ReadXyt(std::string_view file, XytConvention convention);

}  // namespace whorl

#endif  // WHORL_CORE_FORMATS_XYT_H_
