#include "core/formats/iso_minutiae.h"

#include <algorithm>
#include <array>

#include "core/base/status_macros.h"
#include "core/formats/minutiae_record.h"
#include "core/formats/record_parts.h"

namespace whorl {

absl::StatusOr<std::vector<Finger>> ReadIsoMinutiae(std::string_view record) {
  WHORL_ASSIGN_OR_RETURN(const Record parsed, ReadMinutiaeRecord(record));
  std::vector<Finger> fingers;
  for (const MinutiaeView& view : parsed.templates) {
    if (view.position_code > kLastPosition) {
      return Invalid("finger position ", view.position_code, " is not one of 0 to 10");
    }
    WHORL_ASSIGN_OR_RETURN(Print print, ReadMinutiaList(view.minutiae, view.resolution));
    fingers.push_back({static_cast<Position>(view.position_code), std::move(print)});
  }
  return fingers;
}

std::string WriteIsoMinutiae(const Finger& finger) {
  std::vector<RatedMinutia> minutiae;
  for (const PackedMinutia minutia : finger.print.view()) minutiae.push_back({minutia.Unpack()});
  // A print that merging left below the least count reads back only with its repeats.
  minutiae.resize(std::max<size_t>(minutiae.size(), kMinMinutiae), minutiae.front());
  return WriteMinutiaeRecord(std::array{ToView(minutiae, finger.position)},
                             MinutiaeStandard::kIso2005);
}

}  // namespace whorl
