#include <optional>
#include <utility>

#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "server/gallery/registry.h"

namespace whorl {
namespace {

constexpr size_t kSubjectsPerCore = 4;

// A sample that the present extractor refuses keeps the fingers that it has.
absl::StatusOr<PreparedSample> RereadSample(const SampleReader& reader, const SubjectRecord& record,
                                            uint32_t index, std::string bytes) {
  WHORL_ASSIGN_OR_RETURN(PreparedSample kept, reader.Restore(record, index, std::move(bytes)));
  if (!reader.IsStale(kept.record)) return kept;
  kept.record.extractor_version = reader.extractor_version();
  WHORL_ASSIGN_OR_RETURN(const v1::Sample sample, ParseStoredSample(kept.bytes));
  if (auto fresh = reader.Prepare(sample); fresh.ok()) kept.fingers = std::move(fresh->fingers);
  return kept;
}

absl::StatusOr<Write> RereadSubject(const Registry& registry, const GalleryRecord* gallery,
                                    SubjectKey key) {
  if (gallery == nullptr) return absl::NotFoundError("the gallery is gone");
  WHORL_ASSIGN_OR_RETURN(const std::optional<std::string> id, registry.IdOf(key));
  Write write{*gallery, Write::Kind::kReread, id.value_or("")};
  WHORL_ASSIGN_OR_RETURN(
      StoredSubject subject,
      registry.ReadSubject(gallery->number, write.subject_id, WithSamples::kAll));
  for (uint32_t i = 0; i < subject.samples.size(); ++i) {
    WHORL_ASSIGN_OR_RETURN(
        write.samples.emplace_back(),
        RereadSample(registry.samples(), subject.record, i, std::move(subject.samples[i])));
  }
  return write;
}

}  // namespace

size_t Registry::RereadingSize() { return kSubjectsPerCore * WorkerPool::Shared().cores(); }

Registry::Rereading Registry::Reread(std::span<const SubjectKey> subjects) {
  const std::shared_ptr<const GalleryList> list = gallery_list();
  std::vector<absl::StatusOr<Write>> reread(subjects.size());
  WorkerPool::Shared().ParallelFor(subjects.size(), [&](size_t i) {
    reread[i] = RereadSubject(*this, list->Numbered(GalleryOf(subjects[i])), subjects[i]);
  });

  Rereading outcome;
  const auto note = [&](const absl::Status& status) {
    if (absl::IsNotFound(status)) return;
    if (absl::IsDataLoss(status) || absl::IsInvalidArgument(status))
      return outcome.damage.Update(status);
    outcome.is_done &= status.ok();
  };
  std::vector<Write> writes;
  for (absl::StatusOr<Write>& write : reread) {
    note(write.status());
    if (write.ok()) writes.push_back(*std::move(write));
  }
  for (const WriteResult& result : Commit(std::move(writes))) note(result.subject.status());
  return outcome;
}

}  // namespace whorl
