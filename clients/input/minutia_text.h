#ifndef WHORL_CLIENTS_INPUT_MINUTIA_TEXT_H_
#define WHORL_CLIENTS_INPUT_MINUTIA_TEXT_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "whorl/v1/sample.pb.h"

namespace whorl {

// Reads a table with a row for each minutia, in the convention of v1::Minutia.
//
// Commas, semicolons, tabs, bars or spaces part the columns. A header names the columns x, y, angle
// and, if there is one, type, in any order; other columns, and lines above the header, are passed
// over. Without a header there are exactly those first three. Empty rows and lines that start with
// # do not count. Anything else, or anything ambiguous, is INVALID_ARGUMENT with the line's number.
absl::StatusOr<v1::MinutiaList> ParseMinutiaText(std::string_view text);

}  // namespace whorl

#endif  // WHORL_CLIENTS_INPUT_MINUTIA_TEXT_H_
