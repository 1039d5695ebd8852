#include "core/formats/sample_file.h"

#include "core/base/status_macros.h"
#include "core/formats/iso_minutiae.h"
#include "core/formats/minutiae_record.h"

namespace whorl {

absl::StatusOr<std::vector<Finger>> ReadSampleFile(std::string_view bytes, Position position) {
  if (bytes.empty()) return absl::InvalidArgumentError("the file is empty");
  if (!bytes.starts_with(kMinutiaeRecordSignature)) {
    return absl::InvalidArgumentError(
        "the file's format is not recognised; Whorl reads ISO/IEC 19794-2:2005 minutiae records");
  }
  WHORL_ASSIGN_OR_RETURN(std::vector<Finger> fingers, ReadIsoMinutiae(bytes));
  if (position == kUnknownPosition) return fingers;

  const Position own_position = fingers.front().position;
  for (Finger& finger : fingers) {
    if (finger.position != own_position) {
      return absl::InvalidArgumentError(
          "the file holds several finger positions, so the sample must not name one");
    }
    finger.position = position;
  }
  return fingers;
}

}  // namespace whorl
