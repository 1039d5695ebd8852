#include <algorithm>
#include <optional>
#include <utility>

#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "server/gallery/registry.h"
#include "server/gallery/subjects.h"

namespace whorl {
namespace {

constexpr size_t kSubjectsPerCore = 4;

// A sample that the present extractor refuses keeps the fingers that it has.
absl::StatusOr<PreparedSample> Reread(const SampleReader& reader, const SubjectRecord& record,
                                      uint32_t index, std::string bytes) {
  WHORL_ASSIGN_OR_RETURN(PreparedSample kept, reader.Restore(record, index, std::move(bytes)));
  if (!reader.IsStale(kept.record)) return kept;
  kept.record.extractor_version = reader.extractor_version();
  WHORL_ASSIGN_OR_RETURN(const v1::Sample sample, ParseStoredSample(kept.bytes));
  if (auto fresh = reader.Prepare(sample); fresh.ok()) kept.fingers = std::move(fresh->fingers);
  return kept;
}

absl::StatusOr<Write> RereadSubject(const Registry& registry, const GalleryHandle& gallery,
                                    SubjectKey key) {
  if (gallery == nullptr) return absl::NotFoundError("the gallery is gone");
  Write write{gallery, Write::Kind::kReread, gallery->ids().IdOf(key).value_or("")};
  WHORL_ASSIGN_OR_RETURN(
      StoredSubject subject,
      ReadSubject(Store::Reader(registry.store()), *gallery, write.subject_id, WithSamples::kAll));
  for (uint32_t i = 0; i < subject.samples.size(); ++i) {
    WHORL_ASSIGN_OR_RETURN(write.samples.emplace_back(), Reread(registry.samples(), subject.record,
                                                                i, std::move(subject.samples[i])));
  }
  return write;
}

}  // namespace

absl::Status Registry::Reextract() {
  WorkerPool& pool = WorkerPool::Shared();
  const size_t count = std::min<size_t>(stale_count_, kSubjectsPerCore * pool.cores());
  if (count == 0) return absl::OkStatus();
  const size_t first = stale_count_ - count;
  std::vector<absl::StatusOr<Write>> reread(count);
  pool.ParallelFor(count, [&](size_t i) {
    const SubjectKey key = stale_[first + i];
    reread[i] = RereadSubject(*this, Numbered(GalleryOf(key)), key);
  });

  // Damage is reported and passed over. Any other failure leaves these subjects for the next call.
  absl::Status damage;
  bool is_done = true;
  const auto note = [&](const absl::Status& status) {
    if (absl::IsNotFound(status)) return;
    if (absl::IsDataLoss(status) || absl::IsInvalidArgument(status)) return damage.Update(status);
    is_done &= status.ok();
  };
  std::vector<Write> writes;
  for (absl::StatusOr<Write>& write : reread) {
    note(write.status());
    if (write.ok()) writes.push_back(*std::move(write));
  }
  for (const WriteResult& result : Commit(std::move(writes))) note(result.subject.status());
  if (is_done) stale_count_ = first;
  return damage;
}

}  // namespace whorl
