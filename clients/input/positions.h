#ifndef WHORL_CLIENTS_INPUT_POSITIONS_H_
#define WHORL_CLIENTS_INPUT_POSITIONS_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "whorl/v1/sample.pb.h"

namespace whorl {

// Such as "right-index", for ISO's code.
std::string PositionName(size_t position);

// Reads a position as people write it: "right-index", "Right Index Finger", "R index", or ISO's
// code. Nothing, 0 and "unknown" are the unspecified one. INVALID_ARGUMENT, with advice, for the
// rest.
absl::StatusOr<v1::FingerPosition> ParsePosition(std::string_view view);

}  // namespace whorl

#endif  // WHORL_CLIENTS_INPUT_POSITIONS_H_
