#include "server/gallery/subjects.h"

#include <algorithm>
#include <utility>

#include "core/base/status_macros.h"
#include "server/gallery/write.h"

namespace whorl {
namespace {

bool IsWanted(const SubjectRecord& record, uint32_t sample, WithSamples wanted) {
  if (wanted != WithSamples::kSweeps) return wanted == WithSamples::kAll;
  return std::ranges::any_of(record.FingersOf(sample), &FingerRecord::is_sweep);
}

absl::StatusOr<StoredSubject> AddSamples(const Store::Reader& reader, SubjectKey key,
                                         SubjectRecord record, WithSamples wanted) {
  std::vector<std::string> samples(wanted == WithSamples::kNone ? 0 : record.samples.size());
  for (uint32_t i = 0; i < samples.size(); ++i) {
    if (!IsWanted(record, i, wanted)) continue;
    WHORL_ASSIGN_OR_RETURN(samples[i], reader.Sample(key, record, i));
  }
  return StoredSubject{key, std::move(record), std::move(samples)};
}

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

absl::StatusOr<StoredSubject> ReadSubject(const Store::Reader& reader, const Gallery& gallery,
                                          const std::string& id, WithSamples samples) {
  const std::optional<SubjectKey> key = gallery.ids().KeyOf(id);
  if (!key) return NoSuchSubject(id);
  WHORL_ASSIGN_OR_RETURN(std::optional<SubjectRecord> record, reader.Subject(*key));
  if (!record) return NoSuchSubject(id);
  return AddSamples(reader, *key, *std::move(record), samples);
}

absl::StatusOr<Page> ReadPage(const Store& store, const Gallery& gallery,
                              const PageRequest& request) {
  const Store::Reader reader(store);
  const SubjectKey base = BaseKeyOf(gallery.number());
  Page page;
  size_t bytes = 0;
  WHORL_RETURN_IF_ERROR(reader.ForEachSubject(
      base + std::min(request.first_serial, BaseKeyOf(1)),
      [&](SubjectKey key, SubjectRecord record) -> absl::StatusOr<bool> {
        if (GalleryOf(key) != gallery.number()) return false;
        bytes += BytesInReply(record, request.samples);
        if (page.subjects.size() == request.max_subjects ||
            (!page.subjects.empty() && bytes > request.max_bytes)) {
          page.next_serial = key - base;
          return false;
        }
        WHORL_ASSIGN_OR_RETURN(page.subjects.emplace_back(),
                               AddSamples(reader, key, std::move(record), request.samples));
        return true;
      }));
  return page;
}

}  // namespace whorl
