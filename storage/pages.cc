#include "storage/pages.h"

#include <algorithm>
#include <utility>

namespace whorl {
namespace {

// At least what the subject takes in a reply.
size_t BytesInReply(const SubjectRecord& record, WithSamples wanted) {
  size_t bytes = record.id.size() + 64 * (2 + record.fingers.size()) +
                 (kMaxSubjectIdBytes + 8) * record.different_from.size();
  for (const auto& [name, value] : record.attributes) bytes += name.size() + value.size() + 8;
  for (uint32_t i = 0; i < record.samples.size(); ++i) {
    if (IsWanted(record, i, wanted)) bytes += record.samples[i].size_bytes;
  }
  return bytes;
}

}  // namespace

PageRequest PageRequest::Of(GalleryNumber gallery, uint64_t first_serial, size_t max_subjects,
                            WithSamples samples) {
  return {BaseKeyOf(gallery) + std::min(first_serial, BaseKeyOf(1)), BaseKeyOf(gallery + 1) - 1,
          max_subjects, samples};
}

bool Page::Offer(SubjectKey key, SubjectRecord record, const PageRequest& request) {
  if (key > request.last) return false;
  bytes += BytesInReply(record, request.samples);
  if (subjects.size() == request.max_subjects || (!subjects.empty() && bytes > request.max_bytes)) {
    next = key;
    return false;
  }
  subjects.push_back({key, std::move(record)});
  return true;
}

bool IsWanted(const SubjectRecord& record, uint32_t sample, WithSamples wanted) {
  if (wanted != WithSamples::kSweeps) return wanted == WithSamples::kAll;
  return std::ranges::any_of(record.FingersOf(sample), &FingerRecord::is_sweep);
}

absl::Status CheckSample(const SampleRecord& sample, const std::string& bytes) {
  if (DigestOf({bytes}) == sample.digest) return absl::OkStatus();
  return absl::DataLossError("stored data is damaged: a sample is not the one that was enrolled");
}

}  // namespace whorl
