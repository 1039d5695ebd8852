#include "core/formats/image_record.h"

#include "core/base/status_macros.h"
#include "core/formats/big_endian.h"
#include "core/formats/record_parts.h"

namespace whorl {
namespace {

constexpr size_t kVersionEnd = 8;
constexpr size_t kViewHeaderBytes = 14;

// The fields from the unit of resolution to the compression, which every edition has in this order.
void ReadCoding(BigEndianReader& reader, ImageView& view) {
  const uint32_t unit = reader.Unsigned(1);
  reader.Bytes(4);  // The scanner's resolution, which the image need not have kept.
  view.resolution = {ToDpi(unit, reader.Unsigned(2)), ToDpi(unit, reader.Unsigned(2))};
  const auto bits = static_cast<int>(reader.Unsigned(1));
  const uint32_t compression = reader.Unsigned(1);
  view.raw_bits = compression <= 1 ? bits : 0;
  view.bit_packed = compression == 1;
}

void ReadSize(BigEndianReader& reader, ImageView& view) {
  view.width = static_cast<int>(reader.Unsigned(2));
  view.height = static_cast<int>(reader.Unsigned(2));
}

absl::Status Add(const ImageView& view, Record& record) {
  if (record.images.size() == kMaxImagesInRecord) {
    return Invalid("it has more than ", kMaxImagesInRecord, " images");
  }
  record.images.push_back(view);
  return absl::OkStatus();
}

absl::Status CheckLength(uint64_t stated, size_t actual) {
  if (stated <= actual) return absl::OkStatus();
  return Invalid("truncated: its length field says ", stated, " bytes, but it has ", actual);
}

// ANSI's header is ISO's with a product identifier of `product_bytes` after the length.
absl::StatusOr<Record> ReadFirstEdition(std::string_view file, size_t product_bytes) {
  BigEndianReader reader(file);
  reader.Bytes(kVersionEnd);
  const uint64_t length_high = reader.Unsigned(2);
  WHORL_RETURN_IF_ERROR(CheckLength(length_high << 32 | reader.Unsigned(4), file.size()));
  reader.Bytes(product_bytes + 4);  // Also the device and the acquisition level.
  const uint32_t fingers = reader.Unsigned(1);
  ImageView shared;
  ReadCoding(reader, shared);
  reader.Bytes(2);  // Reserved.

  Record record{.format = product_bytes > 0 ? "ANSI INCITS 381-2004 image record"
                                            : "ISO/IEC 19794-4:2005 image record"};
  // The header counts fingers, each of which may have several views. Some writers add a few bytes.
  while (record.images.empty() || reader.remaining() >= kViewHeaderBytes) {
    ImageView view = shared;
    const size_t length = reader.Unsigned(4);
    view.position_code = static_cast<int>(reader.Unsigned(1));
    reader.Bytes(4);  // View count and number, quality and impression type.
    ReadSize(reader, view);
    reader.Bytes(1);                                                          // Reserved.
    if (length == 0 && record.images.size() >= std::max(fingers, 1U)) break;  // Padding.
    view.bytes = reader.Bytes(length - kViewHeaderBytes);
    if (length < kViewHeaderBytes || reader.overran()) {
      return Invalid("the length of image ", record.images.size() + 1, " does not fit the record");
    }
    WHORL_RETURN_IF_ERROR(Add(view, record));
  }
  if (record.images.size() < fingers) {
    return Invalid("it counts ", fingers, " fingers, but holds ", record.images.size(), " images");
  }
  return record;
}

absl::StatusOr<Record> ReadSecondEdition(std::string_view file) {
  BigEndianReader reader(file);
  reader.Bytes(kVersionEnd);
  WHORL_RETURN_IF_ERROR(CheckLength(reader.Unsigned(4), file.size()));
  const uint32_t views = reader.Unsigned(2);
  const bool certified = reader.Unsigned(1) != 0;
  reader.Bytes(1);  // The number of distinct positions.
  if (views == 0) return Invalid("it holds no image");

  Record record{.format = "ISO/IEC 19794-4:2011 image record"};
  while (record.images.size() < views) {
    BigEndianReader fields(reader.Bytes(size_t{reader.Unsigned(4)} - 4));
    ImageView view;
    ReadCaptureDetails(fields, certified);
    view.position_code = static_cast<int>(fields.Unsigned(1));
    fields.Bytes(1);  // View number.
    ReadCoding(fields, view);
    fields.Bytes(1);  // Impression type.
    ReadSize(fields, view);
    view.bytes = fields.Bytes(fields.Unsigned(4));
    if (fields.overran()) {
      return Invalid("the length of image ", record.images.size() + 1, " does not fit the record");
    }
    WHORL_RETURN_IF_ERROR(Add(view, record));
  }
  return record;
}

absl::StatusOr<Record> ReadAnyEdition(std::string_view file) {
  if (!file.starts_with(kImageRecordSignature)) return Invalid("it lacks the signature");
  const std::string_view version = file.substr(kImageRecordSignature.size(), 3);
  if (version == "020") return ReadSecondEdition(file);
  if (version != "010") {
    return Invalid("its version is none of ISO/IEC 19794-4:2005 or :2011, or ANSI 381-2004");
  }
  absl::StatusOr<Record> iso = ReadFirstEdition(file, 0);
  if (iso.ok()) return iso;
  absl::StatusOr<Record> ansi = ReadFirstEdition(file, 4);
  return ansi.ok() ? ansi : iso;
}

}  // namespace

absl::StatusOr<Record> ReadImageRecord(std::string_view file) {
  absl::StatusOr<Record> record = ReadAnyEdition(file);
  if (record.ok()) return record;
  return Invalid("finger image record: ", record.status().message());
}

}  // namespace whorl
