#ifndef WHORL_SERVER_API_FIELDS_H_
#define WHORL_SERVER_API_FIELDS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/gallery/registry.h"
#include "storage/records.h"
#include "whorl/v1/matching.pb.h"
#include "whorl/v1/subject.pb.h"

// Fields that several RPCs share. The checks give INVALID_ARGUMENT with the cause.

namespace whorl {

inline constexpr size_t kMaxRequestIdBytes = 128;
inline constexpr size_t kMaxAttributeNameBytes = 64;
inline constexpr size_t kMaxReasonBytes = 1024;
inline constexpr int kMaxPageSize = 1000;
inline constexpr double kLeastRate = 1e-15;

using AttributeMap = google::protobuf::Map<std::string, std::string>;

absl::Status CheckSubjectId(const std::string& id);
absl::Status CheckRequestId(const std::string& id);
absl::Status CheckReason(const char* field, const std::string& reason);
absl::Status CheckAttributeName(const std::string& name);
absl::Status CheckRange(const char* field, double value, double least, double most);

absl::StatusOr<Attributes> ReadAttributes(const AttributeMap& attributes);
// The serial number that a page starts at.
absl::StatusOr<uint64_t> ReadPageToken(const std::string& token);
// The gallery of the subject that `request` searches with.
std::string SubjectGalleryOf(const v1::IdentifyRequest& request);

// `count`, or `usual` if it is 0.
absl::StatusOr<int> ReadCount(const char* field, uint32_t count, int usual, int most);

template <typename T>
std::optional<T> IfSet(bool is_set, T value) {
  return is_set ? std::optional(value) : std::nullopt;
}

void SetNotices(const std::vector<std::string>& notices, auto& response) {
  for (const std::string& notice : notices) response.add_notices(notice);
}

void SetTime(absl::Time time, google::protobuf::Timestamp& out);
void Describe(const FingerRecord& finger, v1::Finger& out);
// All but the samples.
absl::Status Describe(const Registry& registry, const GalleryRecord& gallery,
                      const SubjectRecord& record, v1::Subject& out);

}  // namespace whorl

#endif  // WHORL_SERVER_API_FIELDS_H_
