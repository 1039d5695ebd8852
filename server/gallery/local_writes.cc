// Storing writes in a local registry, and making them searchable.

#include <utility>

#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "server/gallery/gallery_names.h"
#include "server/gallery/local_registry.h"

namespace whorl {

absl::StatusOr<WriteResult> LocalRegistry::AttemptChecked(
    Write& write, const std::function<bool()>& should_stop) {
  const std::shared_ptr<Gallery> gallery = Numbered(write.gallery.number);
  if (gallery == nullptr) return NoSuchGallery(write.gallery.name);
  const absl::MutexLock one_check_at_a_time(&gallery->check_mutex);
  return Attempt(write, should_stop);
}

absl::StatusOr<std::vector<WriteResult>> LocalRegistry::CommitGroup(
    std::span<Write* const> writes) {
  Store::Transaction transaction(*store_);
  const auto decide = [&] {
    const Store::Reader reader(*store_);
    const auto key_of = std::bind_front(&LocalRegistry::KeyOf, this);
    const std::shared_ptr<const GalleryList> list = gallery_list();
    return WriteGroup({store_->gallery_id(), *list, key_of, reader, transaction}, absl::Now())
        .Decide(writes);
  };
  if (writes.front()->dry_run) return decide().results;

  const absl::MutexLock lock(&group_mutex_);
  Decisions decisions = decide();
  if (!transaction.empty()) {
    WHORL_RETURN_IF_ERROR(store_->Commit(transaction));
    Publish(std::move(decisions.changes));
  }
  return std::move(decisions.results);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it misses the move from a binding.
void LocalRegistry::Publish(SubjectChanges changes) {
  for (auto next = changes.begin(); next != changes.end();) {
    const GalleryNumber number = GalleryOf(next->first);
    const std::ranges::subrange own(next, changes.lower_bound(BaseKeyOf(number + 1)));
    next = own.end();
    const std::shared_ptr<Gallery> gallery = Numbered(number);
    // First, since an id may have gone from one key to another.
    for (const auto& [key, change] : own) {
      if (!change.record || gallery->ids.IdOf(key) != change.record->id) gallery->ids.Erase(key);
    }
    std::vector<Catalog::Change> prints;
    std::vector<SweepCatalog::Change> sweeps;
    for (auto& [key, change] : own) {
      if (change.record) gallery->ids.Insert(key, change.record->id);
      prints.push_back({key, change.record ? change.record->Prints() : std::vector<Finger>()});
      if (change.had_sweeps || !change.sweeps.empty())
        sweeps.push_back({key, std::move(change.sweeps)});
    }
    gallery->prints->Apply(prints);
    if (!sweeps.empty()) gallery->sweeps.Apply(std::move(sweeps));
  }
}

}  // namespace whorl
