// A local registry's galleries: loading them, and their upkeep.

#include "server/gallery/local_registry.h"

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "core/index/index.h"
#include "server/gallery/stored_sweeps.h"

namespace whorl {
namespace {

// A gallery is loaded in parts of this many keys, side by side.
constexpr SubjectKey kKeysPerPart = 2048;

absl::StatusOr<std::vector<std::pair<SubjectKey, SubjectRecord>>> ReadPart(const Store& store,
                                                                           SubjectKey first,
                                                                           SubjectKey next_key) {
  std::vector<std::pair<SubjectKey, SubjectRecord>> part;
  WHORL_RETURN_IF_ERROR(Store::Reader(store).ForEachSubject(
      first, [&](SubjectKey key, SubjectRecord record) -> absl::StatusOr<bool> {
        if (GalleryOf(key) != GalleryOf(first)) return false;
        if (key >= next_key) {
          return absl::DataLossError("stored data is damaged: a key was never given out");
        }
        if (key >= first + kKeysPerPart) return false;
        part.emplace_back(key, std::move(record));
        return true;
      }));
  return part;
}

}  // namespace

absl::StatusOr<std::unique_ptr<LocalRegistry>> LocalRegistry::Open(const Options& options) {
  WHORL_ASSIGN_OR_RETURN(const SweepMatcher* matcher, SweepMatcher::Named(options.sweep_matcher));
  WHORL_RETURN_IF_ERROR(Index::Create(options.index).status());
  WHORL_ASSIGN_OR_RETURN(std::unique_ptr<Store> store, Store::Open(options.store));
  std::unique_ptr<LocalRegistry> registry(new LocalRegistry(options, *matcher, std::move(store)));
  WHORL_RETURN_IF_ERROR(registry->Load());
  return registry;
}

LocalRegistry::LocalRegistry(const Options& options, const SweepMatcher& sweep_matcher,
                             std::unique_ptr<Store> store)
    : Registry(store->gallery_id(), sweep_matcher, options.samples),
      options_(options),
      store_(std::move(store)) {}

absl::Status LocalRegistry::Load() {
  WHORL_ASSIGN_OR_RETURN(const GalleryList list, Store::Reader(*store_).Galleries());
  const absl::Status tidied = store_->RemoveOtherTables(list);
  if (!tidied.ok() && options_.on_table_error) options_.on_table_error(tidied);

  Galleries galleries;
  std::vector<SubjectKey> swept;
  for (const GalleryRecord& record : list.galleries) {
    WHORL_ASSIGN_OR_RETURN(galleries[record.number], LoadGallery(record.number, swept));
  }
  stale_count_ = stale_.size();

  WHORL_ASSIGN_OR_RETURN(auto signatures, LoadSignatures(*store_, samples(), swept));
  std::map<GalleryNumber, std::vector<SweepCatalog::Change>> sweeps;
  for (SweepCatalog::Change& one : signatures)
    sweeps[GalleryOf(one.subject)].push_back(std::move(one));
  for (auto& [number, own] : sweeps) galleries.at(number)->sweeps.Apply(std::move(own));

  SetGalleryList(list);
  const absl::MutexLock lock(&galleries_mutex_);
  galleries_ = std::move(galleries);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<LocalRegistry::Gallery>> LocalRegistry::LoadGallery(
    GalleryNumber number, std::vector<SubjectKey>& swept) {
  auto gallery = std::make_shared<Gallery>(store_->TablesOf(number));
  WHORL_ASSIGN_OR_RETURN(
      Catalog::Loader loader,
      Catalog::Loader::Create({options_.index, &gallery->tables, options_.on_table_error}));
  const SubjectKey base = BaseKeyOf(number);
  WHORL_ASSIGN_OR_RETURN(const SubjectKey next_key, Store::Reader(*store_).NextKey(number));
  if (GalleryOf(next_key) != number) {
    return absl::DataLossError("stored data is damaged: a gallery's next key is not its own");
  }
  gallery->ids.Reserve(
      std::min(next_key - base, store_->database().EstimateCount(Column::kSubjects)));
  const auto is_stale = [this](const SampleRecord& sample) { return samples().IsStale(sample); };
  absl::Mutex mutex;
  const auto load_part = [&](SubjectKey first) -> absl::Status {
    WHORL_ASSIGN_OR_RETURN(const auto part, ReadPart(*store_, first, next_key));
    for (const auto& [key, record] : part) {
      if (gallery->ids.Insert(key, record.id)) continue;
      return absl::DataLossError("stored data is damaged: an id is stored twice");
    }
    const absl::MutexLock lock(&mutex);
    for (const auto& [key, record] : part) {
      loader.Add(key, record.Prints());
      if (std::ranges::any_of(record.fingers, &FingerRecord::is_sweep)) swept.push_back(key);
      if (std::ranges::any_of(record.samples, is_stale)) stale_.push_back(key);
    }
    return absl::OkStatus();
  };
  std::vector<absl::Status> outcomes((next_key - base) / kKeysPerPart + 1);
  WorkerPool::Shared().ParallelFor(
      outcomes.size(), [&](size_t i) { outcomes[i] = load_part(base + i * kKeysPerPart); });
  for (const absl::Status& outcome : outcomes) WHORL_RETURN_IF_ERROR(outcome);
  gallery->prints = std::move(loader).Finish();
  return gallery;
}

LocalRegistry::Galleries LocalRegistry::loaded() const {
  const absl::ReaderMutexLock lock(&galleries_mutex_);
  return galleries_;
}

std::shared_ptr<LocalRegistry::Gallery> LocalRegistry::Numbered(GalleryNumber number) const {
  const absl::ReaderMutexLock lock(&galleries_mutex_);
  const auto found = galleries_.find(number);
  return found == galleries_.end() ? nullptr : found->second;
}

GalleryCounts LocalRegistry::CountsOf(GalleryNumber gallery) const {
  const std::shared_ptr<Gallery> held = Numbered(gallery);
  if (held == nullptr) return {};
  return {held->ids.size(), held->prints->stats().fingers, held->sweeps.stats().sweeps};
}

Registry::IndexInfo LocalRegistry::DescribeIndex() const {
  IndexInfo info{options_.index.name};
  for (const auto& [number, gallery] : loaded()) {
    info.memory_bytes[number] =
        gallery->prints->stats().memory_bytes + gallery->sweeps.stats().memory_bytes;
  }
  return info;
}

absl::Status LocalRegistry::ChangeGalleries(GalleryChange change) {
  const absl::MutexLock no_writes(&group_mutex_);
  GalleryList list = *gallery_list();
  WHORL_RETURN_IF_ERROR(
      change(list, [this](GalleryNumber number) { return CountsOf(number).subjects; }));
  return AdoptGalleries(std::move(list));
}

absl::Status LocalRegistry::AdoptGalleries(GalleryList list) {
  if (list == *gallery_list()) return absl::OkStatus();
  Galleries dropped = loaded();
  Galleries next;
  for (const GalleryRecord& record : list.galleries) {
    if (next.insert(dropped.extract(record.number)).inserted) continue;
    std::vector<SubjectKey> none;
    WHORL_ASSIGN_OR_RETURN(next[record.number], LoadGallery(record.number, none));
  }
  // No later purge would find their tables.
  for (const auto& [number, gallery] : dropped) WHORL_RETURN_IF_ERROR(gallery->prints->Purge());

  Store::Transaction transaction(*store_);
  transaction.PutGalleries(list);
  WHORL_RETURN_IF_ERROR(store_->Commit(transaction));
  // All that is left is an empty folder, and the next start tries again.
  if (!dropped.empty()) store_->RemoveOtherTables(list).IgnoreError();
  {
    const absl::MutexLock lock(&galleries_mutex_);
    galleries_.swap(next);
  }
  SetGalleryList(std::move(list));
  return absl::OkStatus();
}

absl::StatusOr<BackupInfo> LocalRegistry::Backup(const BackupPolicy& policy) {
  if (policy.directory.empty()) {
    return absl::FailedPreconditionError("the server was started without --backup-dir");
  }
  return CreateBackup(*store_, policy);
}

// One that has begun is worth finishing, whoever waits for it.
absl::StatusOr<size_t> LocalRegistry::Purge(const std::function<bool()>& /*should_stop*/) {
  const absl::MutexLock lock(&purge_mutex_);
  return store_->Purge([this] {
    // An erasure is stored a moment before it reaches the catalog.
    {
      const absl::MutexLock published(&group_mutex_);
    }
    absl::Status status;
    for (const auto& [number, gallery] : loaded()) status.Update(gallery->prints->Purge());
    return status;
  });
}

absl::Status LocalRegistry::Tidy(absl::Duration purge_after) {
  WHORL_RETURN_IF_ERROR(store_->database().Recover());
  WHORL_ASSIGN_OR_RETURN(const auto oldest, Store::Reader(*store_).OldestErasure());
  // A clock that was set back must not put the purge off.
  if (oldest && absl::AbsDuration(absl::Now() - *oldest) >= purge_after) {
    WHORL_RETURN_IF_ERROR(Purge(nullptr).status());
  }
  return store_->ExpireReceipts(absl::Now());
}

absl::Status LocalRegistry::Reextract() {
  const size_t count = std::min<size_t>(stale_count_, RereadingSize());
  if (count == 0) return absl::OkStatus();
  const size_t first = stale_count_ - count;
  const Rereading outcome = Reread(std::span(stale_).subspan(first, count));
  if (outcome.is_done) stale_count_ = first;
  return outcome.damage;
}

}  // namespace whorl
