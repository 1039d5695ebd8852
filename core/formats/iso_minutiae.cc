#include "core/formats/iso_minutiae.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/formats/big_endian.h"
#include "core/formats/minutia_list.h"

namespace whorl {
namespace {

constexpr std::string_view kVersion{" 20\0", 4};
constexpr size_t kHeaderBytes = 24;
constexpr size_t kViewBytes = 6;  // Without its minutiae and extended data.
constexpr size_t kMinutiaBytes = 6;
constexpr int kTypeShift = 14;
constexpr float kDegreesPerStep = 360.0F / 256;
// The standard counts whole pixels a centimetre, and means 500 dpi by this.
constexpr int kPerCmAtCoreDpi = 197;

template <typename... Parts>
absl::Status Malformed(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat("ISO 19794-2 record: ", parts...));
}

float ToDpi(uint32_t per_cm) { return static_cast<float>(per_cm * kCoreDpi) / kPerCmAtCoreDpi; }

// ANSI 378-2004 has the same signature and version, and a length field of two bytes.
absl::Status CheckLength(uint32_t stated, size_t actual) {
  if (stated == actual) return absl::OkStatus();
  if (stated >> 16 == actual) {
    return absl::InvalidArgumentError(
        "this is an ANSI INCITS 378 record; only ISO/IEC 19794-2:2005 is supported");
  }
  return Malformed(stated > actual ? "truncated: " : "", "its length field says ", stated,
                   " bytes, but it has ", actual);
}

absl::StatusOr<Finger> ReadView(BigEndianReader& reader, Resolution resolution) {
  const uint32_t position = reader.Unsigned(1);
  reader.Bytes(2);  // View number, impression type and quality.
  std::vector<ListedMinutia> minutiae(reader.Unsigned(1));
  for (ListedMinutia& minutia : minutiae) {
    const uint32_t type_and_x = reader.Unsigned(2);
    const uint32_t type = type_and_x >> kTypeShift;
    minutia.type = type == 3 ? MinutiaType::kUnknown : static_cast<MinutiaType>(type);
    minutia.x = static_cast<float>(type_and_x & kMaxCoordinate);
    minutia.y = static_cast<float>(reader.Unsigned(2) & kMaxCoordinate);
    minutia.angle_degrees = static_cast<float>(reader.Unsigned(1)) * kDegreesPerStep;
    reader.Bytes(1);  // Quality.
  }
  reader.Bytes(reader.Unsigned(2));  // Extended data.
  if (reader.overran()) {
    return absl::InvalidArgumentError(
        "its count of views or minutiae, or its extended data, runs past the end of the record");
  }
  if (position > kLastPosition) {
    return absl::InvalidArgumentError(
        absl::StrCat("finger position ", position, " is not one of 0 to 10"));
  }
  WHORL_ASSIGN_OR_RETURN(Print print, ReadMinutiaList(minutiae, resolution));
  return Finger{static_cast<Position>(position), std::move(print)};
}

}  // namespace

absl::StatusOr<std::vector<Finger>> ReadIsoMinutiae(std::string_view record) {
  if (record.size() < kHeaderBytes) {
    return Malformed("truncated: ", record.size(), " bytes do not hold its header");
  }
  BigEndianReader reader(record);
  if (reader.Bytes(4) != kMinutiaeRecordSignature) return Malformed("it lacks the signature");
  if (reader.Bytes(4) != kVersion) return Malformed("only the 2005 version is supported");
  WHORL_RETURN_IF_ERROR(CheckLength(reader.Unsigned(4), record.size()));
  reader.Bytes(6);  // Capture equipment and image size.
  const Resolution resolution{ToDpi(reader.Unsigned(2)), ToDpi(reader.Unsigned(2))};
  const uint32_t views = reader.Unsigned(1);
  reader.Bytes(1);  // Reserved.
  if (views == 0) return Malformed("it holds no finger view");

  std::vector<Finger> fingers;
  for (uint32_t view = 1; view <= views; ++view) {
    absl::StatusOr<Finger> finger = ReadView(reader, resolution);
    if (!finger.ok()) {
      return Malformed(views > 1 ? absl::StrCat("view ", view, ": ") : "",
                       finger.status().message());
    }
    fingers.push_back(*std::move(finger));
  }
  if (reader.remaining() > 0) {
    return Malformed("its count of views or minutiae leaves ", reader.remaining(), " bytes over");
  }
  return fingers;
}

std::string WriteIsoMinutiae(const Finger& finger) {
  constexpr int kMargin = 16;
  std::vector<PackedMinutia> minutiae(finger.print.view().begin(), finger.print.view().end());
  // A print that merging left below the least count reads back only with its repeats.
  minutiae.resize(std::max<size_t>(minutiae.size(), kMinMinutiae), minutiae.front());
  // The print is centred, so its largest coordinates bound it on both sides.
  int centre_x = 0;
  int centre_y = 0;
  for (const PackedMinutia minutia : minutiae) {
    centre_x = std::max(centre_x, minutia.x() + kMargin);
    centre_y = std::max(centre_y, minutia.y() + kMargin);
  }

  std::string record = absl::StrCat(std::string(kMinutiaeRecordSignature), std::string(kVersion));
  const auto append = [&record](uint32_t value, int width) {
    AppendBigEndian(value, width, record);
  };
  append(kHeaderBytes + kViewBytes + kMinutiaBytes * minutiae.size(), 4);
  append(0, 2);  // Capture equipment.
  append(2 * centre_x, 2);
  append(2 * centre_y, 2);
  append(kPerCmAtCoreDpi, 2);
  append(kPerCmAtCoreDpi, 2);
  append(1, 1);  // Views.
  append(0, 1);  // Reserved.
  append(finger.position, 1);
  append(0, 2);  // View number, impression type and quality.
  append(minutiae.size(), 1);
  for (const PackedMinutia minutia : minutiae) {
    append(static_cast<uint32_t>(minutia.type()) << kTypeShift | (centre_x + minutia.x()), 2);
    append(centre_y + minutia.y(), 2);
    append(-minutia.direction_steps(), 1);
    append(0, 1);  // Quality: not reported.
  }
  append(0, 2);  // No extended data.
  return record;
}

}  // namespace whorl
