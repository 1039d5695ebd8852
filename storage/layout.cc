#include "storage/layout.h"

#include <endian.h>

#include <cstring>

#include "core/base/status_macros.h"
#include "storage/stored.pb.h"

namespace whorl {
namespace {

absl::Status Malformed(const std::string& what) {
  return absl::DataLossError("stored data is damaged: " + what + " is malformed");
}

absl::StatusOr<Digest> DecodeDigest(const std::string& bytes) {
  Digest digest;
  if (bytes.size() != digest.size()) return Malformed("a digest");
  bytes.copy(digest.data(), digest.size());
  return digest;
}

absl::StatusOr<FingerRecord> DecodeFinger(const stored::Finger& stored, size_t samples) {
  if (stored.sample() >= samples || stored.position() > kLastPosition ||
      (stored.print().empty() && stored.stripe_count() == 0)) {
    return Malformed("a finger");
  }
  FingerRecord finger{.sample = stored.sample(),
                      .position = static_cast<Position>(stored.position()),
                      .stripe_count = stored.stripe_count(),
                      .dpi = stored.dpi(),
                      .dpi_source = stored.dpi_source(),
                      .extractor_version = stored.extractor_version(),
                      .centre_x = stored.centre_x(),
                      .centre_y = stored.centre_y()};
  if (stored.has_quality()) finger.quality = stored.quality();
  if (!stored.print().empty()) {
    WHORL_ASSIGN_OR_RETURN(finger.print, Print::FromBytes(stored.print()));
  }
  return finger;
}

}  // namespace

std::string NextSubjectKey(GalleryNumber gallery) {
  return "next_subject" + (gallery == 0 ? "" : NumberKey(gallery));
}

std::string NumberKey(uint64_t number) {
  const uint64_t big_endian = htobe64(number);
  return {reinterpret_cast<const char*>(&big_endian), sizeof big_endian};
}

std::string PairKey(uint64_t first, uint64_t second) {
  return NumberKey(first) + NumberKey(second);
}

absl::StatusOr<uint64_t> NumberIn(std::string_view key, size_t index) {
  uint64_t big_endian = 0;
  if (key.size() < (index + 1) * sizeof big_endian) return Malformed("a key");
  std::memcpy(&big_endian, &key[index * sizeof big_endian], sizeof big_endian);
  return be64toh(big_endian);
}

std::string EncodeGalleries(const GalleryList& list) {
  stored::Galleries stored;
  stored.set_last_number(list.last_number);
  for (const GalleryRecord& gallery : list.galleries) {
    stored::Gallery& out = *stored.add_galleries();
    out.set_number(gallery.number);
    out.set_name(gallery.name);
    out.set_require_duplicate_check(gallery.settings.require_duplicate_check);
    out.set_false_alarm_rate(gallery.settings.false_alarm_rate);
  }
  return stored.SerializeAsString();
}

absl::StatusOr<GalleryList> DecodeGalleries(std::string_view bytes) {
  stored::Galleries stored;
  if (!stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
      stored.galleries().empty() || stored.last_number() > kLastGalleryNumber) {
    return Malformed("the list of galleries");
  }
  GalleryList list{{}, stored.last_number()};
  for (const stored::Gallery& gallery : stored.galleries()) {
    if (gallery.number() > list.last_number) return Malformed("a gallery");
    list.galleries.push_back({gallery.number(),
                              gallery.name(),
                              {gallery.require_duplicate_check(), gallery.false_alarm_rate()}});
  }
  return list;
}

std::string EncodeSubject(const SubjectRecord& record) {
  stored::Subject stored;
  stored.set_id(record.id);
  stored.set_revision(record.revision);
  stored.set_create_time_micros(absl::ToUnixMicros(record.create_time));
  stored.set_update_time_micros(absl::ToUnixMicros(record.update_time));
  for (const SampleRecord& sample : record.samples) {
    stored::Sample& out = *stored.add_samples();
    out.set_digest(sample.digest.data(), sample.digest.size());
    out.set_size_bytes(sample.size_bytes);
    out.set_extractor_version(sample.extractor_version);
  }
  for (const FingerRecord& finger : record.fingers) {
    stored::Finger& out = *stored.add_fingers();
    out.set_sample(finger.sample);
    out.set_position(finger.position);
    if (finger.print) out.set_print(std::string(finger.print->bytes()));
    out.set_stripe_count(finger.stripe_count);
    out.set_dpi(finger.dpi);
    out.set_dpi_source(finger.dpi_source);
    if (finger.quality) out.set_quality(*finger.quality);
    out.set_extractor_version(finger.extractor_version);
    out.set_centre_x(finger.centre_x);
    out.set_centre_y(finger.centre_y);
  }
  for (const auto& [name, value] : record.attributes) {
    stored::Attribute& out = *stored.add_attributes();
    out.set_name(name);
    out.set_value(value);
  }
  for (const SubjectKey other : record.different_from) stored.add_different_from(other);
  return stored.SerializeAsString();
}

absl::StatusOr<SubjectRecord> DecodeSubject(std::string_view bytes) {
  stored::Subject stored;
  if (!stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) || stored.id().empty() ||
      stored.fingers().empty()) {
    return Malformed("a subject");
  }
  SubjectRecord record;
  record.id = std::move(*stored.mutable_id());
  record.revision = stored.revision();
  record.create_time = absl::FromUnixMicros(stored.create_time_micros());
  record.update_time = absl::FromUnixMicros(stored.update_time_micros());
  for (const stored::Sample& sample : stored.samples()) {
    WHORL_ASSIGN_OR_RETURN(const Digest digest, DecodeDigest(sample.digest()));
    record.samples.push_back({digest, sample.size_bytes(), sample.extractor_version()});
  }
  for (const stored::Finger& finger : stored.fingers()) {
    WHORL_ASSIGN_OR_RETURN(record.fingers.emplace_back(),
                           DecodeFinger(finger, record.samples.size()));
  }
  for (const stored::Attribute& attribute : stored.attributes()) {
    record.attributes.emplace(attribute.name(), attribute.value());
  }
  record.different_from.assign(stored.different_from().begin(), stored.different_from().end());
  return record;
}

std::string EncodeReceipt(const Receipt& receipt) {
  stored::Receipt stored;
  stored.set_write_digest(receipt.write_digest.data(), receipt.write_digest.size());
  stored.set_subject_key(receipt.subject);
  stored.set_revision(receipt.revision);
  return stored.SerializeAsString();
}

absl::StatusOr<Receipt> DecodeReceipt(std::string_view bytes) {
  stored::Receipt stored;
  if (!stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return Malformed("a receipt");
  }
  WHORL_ASSIGN_OR_RETURN(const Digest digest, DecodeDigest(stored.write_digest()));
  return Receipt{digest, stored.subject_key(), stored.revision()};
}

}  // namespace whorl
