#include "core/formats/transaction.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "core/base/status_macros.h"
#include "core/formats/big_endian.h"
#include "core/formats/record_parts.h"
#include "core/formats/tagged_record.h"

namespace whorl {
namespace {

// Type-9's own lengths are hundredths of a millimetre.
constexpr float kHundredthsAnInch = 2540;
// Tools such as NBIS list more minutiae than a print may keep.
constexpr size_t kMaxListedMinutiae = 2000;

// A field of several positions names those that the finger may be.
int PositionCode(const TaggedRecord& record, int field) { return record.Number(field).value_or(0); }

// Type-4 images are at the resolution of field 1.012, in pixels a millimetre.
float TransmittedDpi(const TaggedRecord& header) {
  const std::string_view text = header.Text(12);
  float per_mm = 0;
  if (!absl::SimpleAtof({text.data(), text.size()}, &per_mm) || !(per_mm > 0)) return kCoreDpi;
  return std::round(per_mm * 25.4F);
}

absl::StatusOr<ImageView> ReadType4(std::string_view body, float dpi) {
  constexpr uint32_t kNoPosition = 255;
  BigEndianReader reader(body);
  reader.Bytes(2);  // Designation and impression type.
  const uint32_t position = reader.Unsigned(1);
  const uint32_t alternative = reader.Unsigned(1);
  reader.Bytes(5);  // Further positions, and how it was scanned.
  const bool certain = position != kNoPosition && (alternative == kNoPosition || alternative == 0);
  ImageView view{certain ? static_cast<int>(position) : 0, {dpi, dpi}};
  view.width = static_cast<int>(reader.Unsigned(2));
  view.height = static_cast<int>(reader.Unsigned(2));
  view.raw_bits = reader.Unsigned(1) == 0 ? 8 : 0;
  if (reader.overran()) return Invalid("it is shorter than its header");
  view.bytes = reader.Bytes(reader.remaining());
  return view;
}

absl::StatusOr<ImageView> ReadType14(const TaggedRecord& record) {
  const auto number = [&](int field) { return record.Number(field).value_or(0); };
  ImageView view{PositionCode(record, 13),
                 {ToDpi(number(8), number(9)), ToDpi(number(8), number(10))},
                 number(6),
                 number(7)};
  view.bytes = record.Text(TaggedRecord::kDataField);
  if (view.bytes.empty()) {
    return Invalid("it has no image of position ", view.position_code,
                   record.Text(18).empty() ? "" : ", which is amputated or could not be printed");
  }
  if (record.Text(11) == "NONE") view.raw_bits = record.Number(12).value_or(8);
  return view;
}

// Fields 9.126 to 9.150: ANSI 378 as text.
absl::StatusOr<MinutiaeView> ReadM1Block(const TaggedRecord& record) {
  const auto number = [&](int field) { return record.Number(field).value_or(0); };
  MinutiaeView view{PositionCode(record, 134),
                    {ToDpi(number(130), number(131)), ToDpi(number(130), number(132))},
                    number(128),
                    number(129)};
  WHORL_ASSIGN_OR_RETURN(const auto rows, record.Repetitions(137, kMaxListedMinutiae));
  for (const TaggedRecord::Items& items : rows) {
    const std::optional<int> x = ToCount(items[1]), y = ToCount(items[2]),
                             angle = ToCount(items[3]);
    if (!x || !y || !angle) return Invalid("minutia ", view.minutiae.size() + 1, " is malformed");
    const int quality = ToCount(items[5]).value_or(0);
    view.minutiae.push_back(
        {static_cast<float>(*x), static_cast<float>(*y), 2 * static_cast<float>(*angle),
         ToMinutiaType(ToCount(items[4]).value_or(0)), quality <= 100 ? quality : 0});
  }
  return view;
}

// The standard's own block and the FBI's both write a minutia as XXXXYYYYTTT, and its type as a
// letter.
absl::StatusOr<MinutiaeView> ReadPackedBlock(const TaggedRecord& record, int position_field,
                                             int minutiae_field) {
  MinutiaeView view{PositionCode(record, position_field), {kHundredthsAnInch, kHundredthsAnInch}};
  view.in_millimetres = true;
  WHORL_ASSIGN_OR_RETURN(const auto rows, record.Repetitions(minutiae_field, kMaxListedMinutiae));
  for (const TaggedRecord::Items& items : rows) {
    const auto digits = [text = items[1]](size_t start, size_t count) {
      return text.size() == 11 ? ToCount(text.substr(start, count)) : std::nullopt;
    };
    const std::optional<int> x = digits(0, 4), y = digits(4, 4), angle = digits(8, 3);
    if (!x || !y || !angle) return Invalid("minutia ", view.minutiae.size() + 1, " is malformed");
    view.minutiae.push_back({static_cast<float>(*x), static_cast<float>(*y),
                             static_cast<float>(*angle),
                             ToMinutiaType(items[3] == "A"   ? 1
                                           : items[3] == "B" ? 2
                                                             : 0)});
  }
  return view;
}

absl::StatusOr<MinutiaeView> ReadType9(const TaggedRecord& record) {
  if (!record.Text(137).empty()) return ReadM1Block(record);
  if (!record.Text(23).empty()) return ReadPackedBlock(record, 14, 23);
  if (record.Text(12).empty()) {
    return Invalid("it has minutiae in none of the fields 9.012, 9.023 and 9.137");
  }
  WHORL_ASSIGN_OR_RETURN(MinutiaeView view, ReadPackedBlock(record, 6, 12));
  FromNistConvention(view.minutiae);
  return view;
}

// Reads the records after the first into `out`.
class Collector {
 public:
  explicit Collector(float type4_dpi) : type4_dpi_(type4_dpi) {}

  // Fails if the record's end cannot be found, for then no later one can.
  absl::Status Take(int type, std::string_view& rest) {
    ++number_;
    absl::Status content = Invalid("Whorl reads only types 2, 4, 9 and 14");
    if (type >= 3 && type <= 8) {
      BigEndianReader reader(rest);
      const std::string_view body = reader.Bytes(size_t{reader.Unsigned(4)} - 4);
      if (reader.overran()) return Invalid("truncated: its length runs past the end of the file");
      rest = reader.Bytes(reader.remaining());
      if (type == 4) content = Keep(ReadType4(body, type4_dpi_), out_.images);
    } else {
      WHORL_ASSIGN_OR_RETURN(const TaggedRecord record, TaggedRecord::Take(type, rest));
      if (type == 2) content = KeepFields(record);
      if (type == 9) content = Keep(ReadType9(record), out_.templates);
      if (type == 14) content = Keep(ReadType14(record), out_.images);
    }
    if (!content.ok()) {
      out_.notices.push_back(
          absl::StrCat("record ", number_, " (Type-", type, ") was skipped: ", content.message()));
    }
    return absl::OkStatus();
  }

  int number() const { return number_; }
  Record& record() { return out_; }

 private:
  template <typename View>
  static absl::Status Keep(absl::StatusOr<View> view, std::vector<View>& views) {
    if (!view.ok()) return view.status();
    views.push_back(*std::move(view));
    return absl::OkStatus();
  }

  absl::Status KeepFields(const TaggedRecord& record) {
    // The first two are the length and the designation.
    out_.fields.insert(record.fields().upper_bound(2), record.fields().end());
    return absl::OkStatus();
  }

  float type4_dpi_;
  int number_ = 1;
  Record out_{.format = "ANSI/NIST-ITL transaction"};
};

absl::StatusOr<Record> ReadRecords(std::string_view rest) {
  const absl::StatusOr<TaggedRecord> header = TaggedRecord::Take(1, rest);
  if (!header.ok()) return Invalid("record 1 (Type-1): ", header.status().message());
  WHORL_ASSIGN_OR_RETURN(const auto contents, header->Repetitions(3, kMaxRecordsInTransaction));
  if (contents.empty()) return Invalid("field 1.003, the list of its records, is missing");

  Collector collector(TransmittedDpi(*header));
  for (size_t i = 1; i < contents.size(); ++i) {
    const std::optional<int> type = ToCount(contents[i][0]);
    if (!type) return Invalid("field 1.003, the list of its records, is damaged");
    if (const absl::Status status = collector.Take(*type, rest); !status.ok()) {
      return Invalid("record ", collector.number(), " (Type-", *type, "): ", status.message());
    }
    if (collector.record().images.size() > kMaxImagesInRecord ||
        collector.record().templates.size() > kMaxViewsInRecord) {
      return Invalid("it has more than ", kMaxImagesInRecord, " images or ", kMaxViewsInRecord,
                     " Type-9 records");
    }
  }
  if (rest.find_first_not_of(std::string_view("\0\r\n \x1a", 5)) != std::string_view::npos) {
    collector.record().notices.push_back(absl::StrCat(
        rest.size(), " bytes after the last record that field 1.003 lists were skipped"));
  }
  return std::move(collector.record());
}

}  // namespace

bool IsTransaction(std::string_view file) {
  if (!file.starts_with("1.")) return false;
  const size_t digit = file.find_first_not_of('0', 2);
  return digit != std::string_view::npos && file.substr(digit).starts_with("1:");
}

absl::StatusOr<Record> ReadTransaction(std::string_view file) {
  absl::StatusOr<Record> record = ReadRecords(file);
  if (record.ok()) return record;
  return Invalid("ANSI/NIST-ITL transaction: ", record.status().message());
}

}  // namespace whorl
