// Copying a cluster's subjects into a local registry.

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "server/gallery/local_registry.h"

namespace whorl {
namespace {

// A subject without its attributes, marks and history, and with no samples but its sweeps.
struct Copy {
  SubjectRecord record;
  std::vector<PreparedSample> samples;
};

absl::StatusOr<Copy> CopyOf(const SampleReader& reader, StoredSubject& original) {
  Copy copy{{original.record.id, 0, absl::UnixEpoch(), absl::UnixEpoch()}, {}};
  WHORL_ASSIGN_OR_RETURN(copy.samples, RestoreSamples(reader, original));
  return copy;
}

bool IsSame(const SubjectRecord& stored, const Copy& copy) {
  SubjectRecord record = copy.record;
  for (const PreparedSample& sample : copy.samples) {
    record.samples.push_back(sample.record);
    record.fingers.append_range(sample.fingers);
  }
  return record == stored;
}

GalleryList WithOthersThatStay(GalleryList list, const GalleryList& old, const auto& stays) {
  for (const GalleryRecord& gallery : old.galleries) {
    if (list.Numbered(gallery.number) != nullptr || !stays(gallery.number)) continue;
    list.galleries.push_back(gallery);
    list.last_number = std::max(list.last_number, gallery.number);
  }
  return list;
}

}  // namespace

absl::Status LocalRegistry::Mirror(Originals originals) {
  std::vector<absl::StatusOr<Copy>> copies(originals.present.size());
  WorkerPool::Shared().ParallelFor(
      copies.size(), [&](size_t i) { copies[i] = CopyOf(samples(), originals.present[i]); });

  const absl::MutexLock lock(&group_mutex_);
  // A gallery that the cluster has dropped stays until the deletions of its subjects have come.
  const auto adopt_galleries = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(group_mutex_) {
    const auto has_subjects = [this](GalleryNumber number) {
      return CountsOf(number).subjects > 0;
    };
    return AdoptGalleries(WithOthersThatStay(originals.galleries, *gallery_list(), has_subjects));
  };
  WHORL_RETURN_IF_ERROR(adopt_galleries());

  Store::Transaction transaction(*store_);
  SubjectChanges changes;
  {
    const Store::Reader reader(*store_);
    const auto stored = [&](SubjectKey key) -> absl::StatusOr<std::optional<SubjectRecord>> {
      WHORL_ASSIGN_OR_RETURN(const auto id, IdOf(key));
      return id && !changes.contains(key) ? reader.Subject(key) : std::nullopt;
    };
    const auto erase = [&](SubjectKey key) -> absl::Status {
      WHORL_ASSIGN_OR_RETURN(const auto old, stored(key));
      if (old) EraseSubject(key, *old, absl::Now(), transaction, changes[key]);
      return absl::OkStatus();
    };
    for (const SubjectKey key : originals.deleted) WHORL_RETURN_IF_ERROR(erase(key));

    std::map<GalleryNumber, SubjectKey> last_keys;
    for (size_t i = 0; i < copies.size(); ++i) {
      const SubjectKey key = originals.present[i].key;
      WHORL_ASSIGN_OR_RETURN(Copy copy, std::move(copies[i]));
      WHORL_ASSIGN_OR_RETURN(const auto old, stored(key));
      if (old && IsSame(*old, copy)) continue;
      WHORL_RETURN_IF_ERROR(erase(key));
      // During a reload the id may still be that of a subject whose deletion is yet to come.
      if (const auto namesake = KeyOf(GalleryOf(key), copy.record.id))
        WHORL_RETURN_IF_ERROR(erase(*namesake));
      AppendSamples(key, copy.record, std::move(copy.samples), transaction, changes[key]);
      last_keys[GalleryOf(key)] = std::max(last_keys[GalleryOf(key)], key);
    }
    for (const auto& [gallery, last_key] : last_keys) {
      WHORL_ASSIGN_OR_RETURN(const SubjectKey next_key, reader.NextKey(gallery));
      transaction.PutNextKey(std::max(next_key, last_key + 1));
    }
  }
  transaction.PutProgress(std::move(originals.progress));
  WHORL_RETURN_IF_ERROR(store_->Commit(transaction));
  Publish(std::move(changes));
  return adopt_galleries();
}

}  // namespace whorl
