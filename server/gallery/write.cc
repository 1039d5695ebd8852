#include "server/gallery/write.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "storage/digest.h"

namespace whorl {

Digest DigestOfWrite(std::string_view store_id, const Write& write) {
  std::string samples;
  for (const PreparedSample& sample : write.samples) samples += BytesOf(sample.record.digest);
  std::string rest = absl::StrCat(write.gallery.number, " ", static_cast<int>(write.kind));
  const auto add = [&rest](const char* tag, const std::string& text) {
    absl::StrAppend(&rest, tag, text.size(), ":", text);
  };
  for (const auto& [name, value] : write.attributes) {
    add("+", name);
    add("=", value);
  }
  for (const std::string& name : write.removed_attributes) add("-", name);
  for (const std::string& other : write.others) add("!", other);
  if (write.removed_position) add("p", absl::StrCat(int{*write.removed_position}));
  if (write.removed_finger) add("f", absl::StrCat(*write.removed_finger));
  return DigestOf({"write", store_id, write.request_id, write.subject_id, samples, rest});
}

std::string GeneratedId(std::string_view store_id, const Write& write) {
  return absl::BytesToHexString(std::string(BytesOf(DigestOfWrite(store_id, write))));
}

absl::Status CheckAttributeCount(size_t count) {
  if (count <= kMaxAttributes) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a subject has at most ", kMaxAttributes, " attributes"));
}

bool Has(const SubjectRecord& record, const PreparedSample& sample) {
  return std::ranges::contains(record.samples, sample.record.digest, &SampleRecord::digest);
}

void List(PreparedSample& sample, SubjectRecord& record) {
  for (FingerRecord& finger : sample.fingers) {
    finger.sample = record.samples.size();
    record.fingers.push_back(std::move(finger));
  }
  record.samples.push_back(sample.record);
}

absl::StatusOr<std::vector<PreparedSample>> RestoreSamples(const SampleReader& reader,
                                                           StoredSubject& subject) {
  static const SampleRecord kUnread{DigestOf({""})};
  std::vector<PreparedSample> samples(subject.samples.size());
  for (uint32_t i = 0; i < samples.size(); ++i) {
    WHORL_ASSIGN_OR_RETURN(samples[i],
                           reader.Restore(subject.record, i, std::move(subject.samples[i])));
    if (samples[i].bytes.empty()) samples[i].record = kUnread;
  }
  return samples;
}

}  // namespace whorl
