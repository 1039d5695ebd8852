#include "core/formats/minutiae_record.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/formats/big_endian.h"
#include "core/formats/record_parts.h"

namespace whorl {
namespace {

using enum MinutiaeStandard;

constexpr size_t kVersionEnd = 8;
constexpr int kTypeShift = 14;
constexpr uint32_t kMinutiaBytes = 6;
// The examples in the standards themselves miscount their length by a byte or two.
constexpr int kLengthSlackBytes = 4;
// What a writer with a buffer of fixed size, or a transfer as text, leaves after the record.
constexpr std::string_view kPadding{"\0\xff\r\n ", 5};

constexpr bool IsFirstEdition(MinutiaeStandard standard) {
  return standard == kIso2005 || standard == kAnsi2004;
}
constexpr int StepsInTurn(MinutiaeStandard standard) {
  return standard == kIso2005 || standard == kIso2011 ? 256 : 180;
}

// Some writers put dots an inch where the standards want them a centimetre. No sensor has 500 or
// 1,000 of those.
float ReadDpi(BigEndianReader& reader) {
  const uint32_t stated = reader.Unsigned(2);
  return stated == 500 || stated == 1000 ? static_cast<float>(stated) : PerCmToDpi(stated);
}

void ReadSize(BigEndianReader& reader, MinutiaeView& view) {
  view.width = static_cast<int>(reader.Unsigned(2));
  view.height = static_cast<int>(reader.Unsigned(2));
}

struct Header {
  int64_t length = 0;
  uint32_t views = 0;
  bool certified = false;
  // The first editions state the size and the resolution once for all views.
  MinutiaeView shared = {};
};

Header ReadHeader(BigEndianReader& reader, MinutiaeStandard standard) {
  Header header;
  reader.Bytes(kVersionEnd);
  if (standard == kAnsi2004) header.length = reader.Unsigned(2);
  if (header.length == 0) header.length = reader.Unsigned(4);
  if (standard == kIso2011) {
    header.views = reader.Unsigned(2);
    header.certified = reader.Unsigned(1) != 0;
    return header;
  }
  // The product and the capture equipment.
  reader.Bytes(standard == kIso2005 ? 2 : standard == kAnsi2004 ? 6 : 7);
  if (IsFirstEdition(standard)) {
    ReadSize(reader, header.shared);
    header.shared.resolution = {ReadDpi(reader), ReadDpi(reader)};
  }
  header.views = reader.Unsigned(1);
  reader.Bytes(1);  // Reserved.
  return header;
}

// Reads up to the count of minutiae, and returns how many bytes each takes.
uint32_t ReadViewHeader(BigEndianReader& reader, MinutiaeStandard standard, bool certified,
                        MinutiaeView& view) {
  if (standard == kIso2011) {
    reader.Bytes(4);  // Length.
    view.quality = static_cast<int>(ReadCaptureDetails(reader, certified));
    view.position_code = static_cast<int>(reader.Unsigned(1));
    reader.Bytes(1);  // View number.
    view.resolution = {ReadDpi(reader), ReadDpi(reader)};
    reader.Bytes(1);  // Impression type.
    ReadSize(reader, view);
    return reader.Unsigned(1) >> 4;
  }
  view.position_code = static_cast<int>(reader.Unsigned(1));
  reader.Bytes(standard == kAnsi2009 ? 2 : 1);  // View number and impression type.
  view.quality = static_cast<int>(reader.Unsigned(1));
  if (standard == kAnsi2009) {
    reader.Bytes(4);  // Whose quality score it is.
    ReadSize(reader, view);
    view.resolution = {ReadDpi(reader), ReadDpi(reader)};
  }
  return kMinutiaBytes;
}

ListedMinutia ReadMinutia(BigEndianReader reader, MinutiaeStandard standard) {
  const uint32_t type_and_x = reader.Unsigned(2);
  const uint32_t y = reader.Unsigned(2) & kMaxCoordinate;
  const auto steps = static_cast<float>(reader.Unsigned(1));
  const auto quality = static_cast<int>(reader.Unsigned(1));
  return {static_cast<float>(type_and_x & kMaxCoordinate), static_cast<float>(y),
          steps * 360 / static_cast<float>(StepsInTurn(standard)),
          ToMinutiaType(type_and_x >> kTypeShift), quality <= 100 ? quality : 0};
}

absl::StatusOr<Record> ReadAs(std::string_view file, MinutiaeStandard standard) {
  BigEndianReader reader(file);
  const Header header = ReadHeader(reader, standard);
  if (reader.overran()) return Invalid("truncated: ", file.size(), " bytes do not hold its header");
  const auto bad_length = [&] {
    return Invalid(header.length > std::ssize(file) ? "truncated: " : "", "its length field says ",
                   header.length, " bytes, but it has ", file.size());
  };
  if (header.length > std::ssize(file) + kLengthSlackBytes) return bad_length();
  if (header.views == 0) return Invalid("it holds no finger view");
  if (header.views > kMaxViewsInRecord) {
    return Invalid("it has ", header.views, " views, where the limit is ", kMaxViewsInRecord);
  }

  Record record{.format = absl::StrCat(std::string(Name(standard)), " minutiae record")};
  while (record.templates.size() < header.views) {
    MinutiaeView& view = record.templates.emplace_back(header.shared);
    const uint32_t minutia_bytes = ReadViewHeader(reader, standard, header.certified, view);
    if (view.quality > 100) view.quality = 0;
    view.minutiae.resize(reader.Unsigned(1));
    for (ListedMinutia& minutia : view.minutiae) {
      minutia = ReadMinutia(BigEndianReader(reader.Bytes(minutia_bytes)), standard);
    }
    reader.Bytes(reader.Unsigned(2));  // Extended data.
    if (reader.overran()) {
      if (header.length > std::ssize(file)) return bad_length();
      return Invalid(
          "its count of views or minutiae, or its extended data, runs past the end of the record");
    }
    if (minutia_bytes != kMinutiaBytes && minutia_bytes != kMinutiaBytes - 1) {
      return Invalid("a minutia takes ", minutia_bytes, " bytes, where it must take 5 or 6");
    }
  }
  const std::string_view rest = reader.Bytes(reader.remaining());
  const bool length_agrees =
      std::abs(std::ssize(file) - std::ssize(rest) - header.length) <= kLengthSlackBytes;
  if (!length_agrees && header.length != std::ssize(file)) return bad_length();
  if (!length_agrees || rest.find_first_not_of(kPadding) != std::string_view::npos) {
    return Invalid("its count of views or minutiae leaves ", rest.size(), " bytes over");
  }
  return record;
}

// The standards that a record may be of, the likelier first: its faults are the ones reported.
absl::StatusOr<std::vector<MinutiaeStandard>> Candidates(std::string_view file) {
  BigEndianReader reader(file);
  if (reader.Bytes(4) != kMinutiaeRecordSignature) return Invalid("it lacks the signature");
  const std::string_view version = reader.Bytes(4).substr(0, 3);
  if (reader.overran()) return Invalid("truncated: ", file.size(), " bytes do not hold its header");
  if (version == " 20" || version == "020") {
    // ISO's length takes four bytes, of which the first two are nearly always zero. ANSI's takes
    // two.
    if (reader.Unsigned(2) == 0) return std::vector{kIso2005, kAnsi2004};
    return std::vector{kAnsi2004, kIso2005};
  }
  if (version == "030" || version == " 30") {
    // Where ISO has the length of the first view, ANSI has a device and a count of views.
    const uint32_t length = reader.Unsigned(4);
    reader.Bytes(3);
    const uint32_t first_view = reader.Unsigned(4);
    if (first_view > 0 && first_view < length) return std::vector{kIso2011, kAnsi2009};
    return std::vector{kAnsi2009, kIso2011};
  }
  if (version == "035") return std::vector{kAnsi2009};  // Amendment 1.
  return Invalid("its version is none of ISO/IEC 19794-2:2005 or :2011, ANSI 378-2004 or -2009");
}

// Appends fields as (value, bytes).
void Append(std::string& out, std::initializer_list<std::pair<int64_t, int>> fields) {
  for (const auto& [value, bytes] : fields) AppendBigEndian(value, bytes, out);
}

// CBEFF's code for an owner or an algorithm that is not registered.
constexpr int kUnknownVendor = 0x0103;

std::string WriteView(const MinutiaeView& view, int number, MinutiaeStandard standard) {
  std::string out;
  if (standard == kIso2011) {
    out.assign(9, '\xff');  // The date is not known.
    Append(out, {{0, 1}, {0, 4}, {1, 1}, {view.quality, 1}, {kUnknownVendor, 2}, {0, 2}});
    Append(out, {{view.position_code, 1}, {number, 1}, {kPerCmAtCoreDpi, 2}, {kPerCmAtCoreDpi, 2}});
    Append(out, {{0, 1}, {view.width, 2}, {view.height, 2}, {kMinutiaBytes << 4, 1}});
  } else if (standard == kAnsi2009) {
    Append(out, {{view.position_code, 1}, {number, 1}, {0, 1}, {view.quality, 1}});
    Append(out, {{kUnknownVendor, 2}, {1, 2}, {view.width, 2}, {view.height, 2}});
    Append(out, {{kPerCmAtCoreDpi, 2}, {kPerCmAtCoreDpi, 2}});
  } else {
    Append(out, {{view.position_code, 1}, {number << 4, 1}, {view.quality, 1}});
  }
  Append(out, {{std::ssize(view.minutiae), 1}});
  const int turn = StepsInTurn(standard);
  // The later editions give 0 its plain meaning, and say "not reported" with 254.
  const int unrated = IsFirstEdition(standard) ? 0 : 254;
  for (const ListedMinutia& minutia : view.minutiae) {
    const int64_t steps = std::lrint(minutia.angle_degrees * static_cast<float>(turn) / 360);
    Append(out, {{static_cast<int>(minutia.type) << kTypeShift | std::lrint(minutia.x), 2},
                 {std::lrint(minutia.y), 2},
                 {(steps % turn + turn) % turn, 1},
                 {minutia.quality > 0 ? minutia.quality : unrated, 1}});
  }
  Append(out, {{0, 2}});  // No extended data.
  if (standard != kIso2011) return out;
  std::string length;
  Append(length, {{std::ssize(out) + 4, 4}});
  return length + out;
}

// All that follows the length field.
std::string WriteBody(std::span<const MinutiaeView> views, MinutiaeStandard standard) {
  std::string out;
  if (standard == kIso2011) {
    Append(out, {{std::ssize(views), 2}, {0, 1}});
  } else {
    if (standard != kIso2005) Append(out, {{kUnknownVendor, 2}, {0, 2}});
    Append(out, {{0, standard == kAnsi2009 ? 3 : 2}});  // Capture equipment.
    if (IsFirstEdition(standard)) {
      Append(out, {{std::ranges::max_element(views, {}, &MinutiaeView::width)->width, 2},
                   {std::ranges::max_element(views, {}, &MinutiaeView::height)->height, 2},
                   {kPerCmAtCoreDpi, 2},
                   {kPerCmAtCoreDpi, 2}});
    }
    Append(out, {{std::ssize(views), 1}, {0, 1}});
  }
  std::map<int, int> views_of_position;
  for (const MinutiaeView& view : views) {
    out += WriteView(view, views_of_position[view.position_code]++ % 16, standard);
  }
  return out;
}

}  // namespace

std::string_view Name(MinutiaeStandard standard) {
  constexpr std::array kNames = {"ISO/IEC 19794-2:2005", "ISO/IEC 19794-2:2011",
                                 "ANSI INCITS 378-2004", "ANSI INCITS 378-2009"};
  return kNames[static_cast<int>(standard)];
}

absl::StatusOr<Record> ReadMinutiaeRecord(std::string_view file) {
  const auto candidates = Candidates(file);
  if (!candidates.ok()) return Invalid("minutiae record: ", candidates.status().message());
  absl::Status first_error;
  for (const MinutiaeStandard standard : *candidates) {
    absl::StatusOr<Record> record = ReadAs(file, standard);
    if (record.ok()) return record;
    first_error.Update(
        Invalid(std::string(Name(standard)), " record: ", record.status().message()));
  }
  return first_error;
}

MinutiaeView ToView(std::span<const RatedMinutia> minutiae, int position_code, int width,
                    int height) {
  const auto origin = [&](float Minutia::* axis) {
    const auto ends = std::ranges::minmax(minutiae, {}, axis);
    const bool fits = ends.min.*axis >= 0 && ends.max.*axis < kMaxCoordinate;
    return fits ? 0 : std::floor(ends.min.*axis);
  };
  const float left = origin(&Minutia::x);
  const float top = origin(&Minutia::y);
  MinutiaeView view{
      position_code, {}, std::min(width, kMaxCoordinate), std::min(height, kMaxCoordinate)};
  for (const RatedMinutia& minutia : minutiae) {
    const ListedMinutia& listed = view.minutiae.emplace_back(
        ListedMinutia{minutia.x - left, minutia.y - top, -Degrees(minutia.direction), minutia.type,
                      minutia.quality});
    view.width = std::max(view.width, static_cast<int>(std::lrint(listed.x)) + 1);
    view.height = std::max(view.height, static_cast<int>(std::lrint(listed.y)) + 1);
  }
  return view;
}

std::string WriteMinutiaeRecord(std::span<const MinutiaeView> views, MinutiaeStandard standard) {
  std::string record(kMinutiaeRecordSignature);
  record.append(IsFirstEdition(standard) ? " 20" : "030", 4);
  const std::string body = WriteBody(views, standard);
  const int64_t others = std::ssize(record) + std::ssize(body);
  if (standard != kAnsi2004) {
    Append(record, {{others + 4, 4}});
  } else if (others + 2 <= 0xffff) {
    Append(record, {{others + 2, 2}});
  } else {
    Append(record, {{0, 2}, {others + 6, 4}});
  }
  return record + body;
}

}  // namespace whorl
