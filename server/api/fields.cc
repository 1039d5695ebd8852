#include "server/api/fields.h"

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "server/gallery/gallery_names.h"
#include "server/gallery/write.h"

namespace whorl {
namespace {

constexpr size_t kMaxAttributeValueBytes = 1024;

absl::Status CheckLength(const char* field, const std::string& text, size_t most) {
  if (text.size() <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(field, " has ", text.size(), " bytes; the limit is ", most));
}

// `text` is UTF-8, in which U+0080 to U+009F are C2 80 to C2 9F.
bool HasControlCharacter(const std::string& text) {
  unsigned char previous = 0;
  for (const unsigned char byte : text) {
    if (absl::ascii_iscntrl(byte) || (previous == 0xC2 && byte < 0xA0)) return true;
    previous = byte;
  }
  return false;
}

}  // namespace

absl::Status CheckSubjectId(const std::string& id) {
  if (id.empty()) return absl::InvalidArgumentError("subject_id is empty");
  WHORL_RETURN_IF_ERROR(CheckLength("subject_id", id, kMaxSubjectIdBytes));
  // An id from a file has not been through protobuf's own check.
  if (!google::protobuf::internal::IsStructurallyValidUTF8(id)) {
    return absl::InvalidArgumentError("subject_id is not UTF-8");
  }
  if (!HasControlCharacter(id)) return absl::OkStatus();
  return absl::InvalidArgumentError("subject_id has a control character");
}

absl::Status CheckRequestId(const std::string& id) {
  return CheckLength("request_id", id, kMaxRequestIdBytes);
}

absl::Status CheckReason(const char* field, const std::string& reason) {
  return CheckLength(field, reason, kMaxReasonBytes);
}

absl::Status CheckAttributeName(const std::string& name) {
  if (name.empty()) return absl::InvalidArgumentError("an attribute's name is empty");
  WHORL_RETURN_IF_ERROR(CheckLength("an attribute's name", name, kMaxAttributeNameBytes));
  if (!HasControlCharacter(name)) return absl::OkStatus();
  return absl::InvalidArgumentError("an attribute's name has a control character");
}

// Written so that NaN fails.
absl::Status CheckRange(const char* field, double value, double least, double most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(field, " must be from ", least, " to ", most));
}

absl::StatusOr<Attributes> ReadAttributes(const AttributeMap& attributes) {
  WHORL_RETURN_IF_ERROR(CheckAttributeCount(attributes.size()));
  for (const auto& [name, value] : attributes) {
    WHORL_RETURN_IF_ERROR(CheckAttributeName(name));
    WHORL_RETURN_IF_ERROR(
        CheckLength(("attribute \"" + name + "\"").c_str(), value, kMaxAttributeValueBytes));
  }
  return Attributes(attributes.begin(), attributes.end());
}

absl::StatusOr<uint64_t> ReadPageToken(const std::string& token) {
  uint64_t serial = 0;
  if (token.empty() || absl::SimpleAtoi(token, &serial)) return serial;
  return absl::InvalidArgumentError("page_token is not one that this server gave");
}

std::string SubjectGalleryOf(const v1::IdentifyRequest& request) {
  const bool is_implied = request.subject_gallery().empty() && !request.galleries().empty();
  return GalleryOrDefault(is_implied ? request.galleries(0) : request.subject_gallery());
}

absl::StatusOr<int> ReadCount(const char* field, uint32_t count, int usual, int most) {
  if (count <= static_cast<uint32_t>(most)) return count == 0 ? usual : static_cast<int>(count);
  return absl::InvalidArgumentError(absl::StrCat(field, " is ", count, "; the limit is ", most));
}

void SetTime(absl::Time time, google::protobuf::Timestamp& out) {
  const timespec parts = absl::ToTimespec(time);
  out.set_seconds(parts.tv_sec);
  out.set_nanos(static_cast<int32_t>(parts.tv_nsec));
}

void Describe(const FingerRecord& finger, v1::Finger& out) {
  out.set_position(static_cast<v1::FingerPosition>(finger.position));
  if (finger.print && !finger.is_sweep()) out.set_minutia_count(finger.print->view().size());
  out.set_stripe_count(finger.stripe_count);
  out.set_sample_index(finger.sample);
  if (finger.quality) out.set_quality(*finger.quality);
  out.set_dpi(finger.dpi);
  out.set_dpi_source(static_cast<v1::DpiSource>(finger.dpi_source));
  out.set_extractor_version(finger.extractor_version);
}

absl::Status Describe(const Registry& registry, const GalleryRecord& gallery,
                      const SubjectRecord& record, v1::Subject& out) {
  out.set_gallery(gallery.name);
  out.set_subject_id(record.id);
  out.set_revision(record.revision);
  SetTime(record.create_time, *out.mutable_create_time());
  SetTime(record.update_time, *out.mutable_update_time());
  for (const FingerRecord& finger : record.fingers) Describe(finger, *out.add_fingers());
  out.mutable_attributes()->insert(record.attributes.begin(), record.attributes.end());
  for (const SubjectKey other : record.different_from) {
    WHORL_ASSIGN_OR_RETURN(std::optional<std::string> id, registry.IdOf(other));
    if (id) out.add_different_from(*std::move(id));
  }
  return absl::OkStatus();
}

}  // namespace whorl
