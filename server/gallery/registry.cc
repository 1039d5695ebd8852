// The registry's galleries: loading, finding, making and removing them.

#include "server/gallery/registry.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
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

absl::StatusOr<std::unique_ptr<Registry>> Registry::Open(const Options& options) {
  WHORL_ASSIGN_OR_RETURN(const SweepMatcher* matcher, SweepMatcher::Named(options.sweep_matcher));
  WHORL_RETURN_IF_ERROR(Index::Create(options.index).status());
  WHORL_ASSIGN_OR_RETURN(std::unique_ptr<Store> store, Store::Open(options.store));
  std::unique_ptr<Registry> registry(new Registry(options, *matcher, std::move(store)));
  WHORL_RETURN_IF_ERROR(registry->Load());
  return registry;
}

Registry::Registry(const Options& options, const SweepMatcher& sweep_matcher,
                   std::unique_ptr<Store> store)
    : options_(options), samples_(sweep_matcher, options.samples), store_(std::move(store)) {}

absl::Status Registry::Load() {
  WHORL_ASSIGN_OR_RETURN(const GalleryList list, Store::Reader(*store_).Galleries());
  const absl::Status tidied = store_->RemoveOtherTables(list);
  if (!tidied.ok() && options_.on_table_error) options_.on_table_error(tidied);

  Galleries galleries;
  std::vector<SubjectKey> swept;
  for (const GalleryRecord& record : list.galleries) {
    WHORL_ASSIGN_OR_RETURN(galleries[record.number], LoadGallery(record, swept));
  }
  stale_count_ = stale_.size();

  WHORL_ASSIGN_OR_RETURN(auto signatures, LoadSignatures(*store_, samples_, swept));
  std::map<GalleryNumber, std::vector<SweepCatalog::Change>> sweeps;
  for (SweepCatalog::Change& one : signatures)
    sweeps[GalleryOf(one.subject)].push_back(std::move(one));
  for (auto& [number, own] : sweeps) galleries.at(number)->sweeps_.Apply(std::move(own));

  const absl::MutexLock lock(&galleries_mutex_);
  galleries_ = std::move(galleries);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Gallery>> Registry::LoadGallery(const GalleryRecord& listed,
                                                               std::vector<SubjectKey>& swept) {
  auto gallery = std::make_shared<Gallery>(listed, store_->TablesOf(listed.number));
  WHORL_ASSIGN_OR_RETURN(
      Catalog::Loader loader,
      Catalog::Loader::Create({options_.index, &gallery->tables_, options_.on_table_error}));
  const SubjectKey base = BaseKeyOf(listed.number);
  WHORL_ASSIGN_OR_RETURN(const SubjectKey next_key, Store::Reader(*store_).NextKey(listed.number));
  if (GalleryOf(next_key) != listed.number) {
    return absl::DataLossError("stored data is damaged: a gallery's next key is not its own");
  }
  gallery->ids_.Reserve(
      std::min(next_key - base, store_->database().EstimateCount(Column::kSubjects)));
  const auto is_stale = [this](const SampleRecord& sample) { return samples_.IsStale(sample); };
  absl::Mutex mutex;
  const auto load_part = [&](SubjectKey first) -> absl::Status {
    WHORL_ASSIGN_OR_RETURN(const auto part, ReadPart(*store_, first, next_key));
    for (const auto& [key, record] : part) {
      if (gallery->ids_.Insert(key, record.id)) continue;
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
  gallery->prints_ = std::move(loader).Finish();
  return gallery;
}

absl::StatusOr<GalleryHandle> Registry::Find(const std::string& name) const {
  const std::string wanted = GalleryOrDefault(name);
  WHORL_RETURN_IF_ERROR(CheckGalleryName(wanted));
  const absl::ReaderMutexLock lock(&galleries_mutex_);
  for (const auto& [number, gallery] : galleries_) {
    if (gallery->name() == wanted) return gallery;
  }
  return NoSuchGallery(wanted);
}

std::shared_ptr<Gallery> Registry::Numbered(GalleryNumber number) const {
  const absl::ReaderMutexLock lock(&galleries_mutex_);
  const auto found = galleries_.find(number);
  return found == galleries_.end() ? nullptr : found->second;
}

std::vector<GalleryHandle> Registry::galleries() const {
  std::vector<GalleryHandle> all;
  const absl::ReaderMutexLock lock(&galleries_mutex_);
  all.reserve(galleries_.size());
  for (const auto& [number, gallery] : galleries_) all.push_back(gallery);
  std::ranges::sort(all, {}, &Gallery::name);
  return all;
}

Gallery::Stats Registry::stats() const {
  Gallery::Stats total;
  for (const GalleryHandle& gallery : galleries()) total += gallery->stats();
  return total;
}

absl::StatusOr<GalleryHandle> Registry::CreateGallery(const std::string& name,
                                                      const GallerySettings& settings) {
  WHORL_RETURN_IF_ERROR(CheckGalleryName(name));
  const absl::MutexLock no_writes(&group_mutex_);
  if (absl::StatusOr<GalleryHandle> existing = Find(name); existing.ok()) {
    if ((*existing)->settings() == settings) return existing;
    return absl::AlreadyExistsError("gallery \"" + name + "\" exists, with other settings");
  }
  WHORL_ASSIGN_OR_RETURN(GalleryList list, Store::Reader(*store_).Galleries());
  if (list.galleries.size() >= kMaxGalleries || list.last_number == kLastGalleryNumber) {
    return absl::FailedPreconditionError(
        absl::StrCat("a server has at most ", kMaxGalleries, " galleries"));
  }
  list.galleries.push_back({++list.last_number, name, settings});
  std::vector<SubjectKey> none;
  WHORL_ASSIGN_OR_RETURN(const auto gallery, LoadGallery(list.galleries.back(), none));
  WHORL_RETURN_IF_ERROR(StoreGalleries(list));
  const absl::MutexLock lock(&galleries_mutex_);
  return galleries_[gallery->number()] = gallery;
}

absl::StatusOr<GalleryHandle> Registry::UpdateGallery(
    const std::string& name, absl::FunctionRef<void(GallerySettings&)> change) {
  const absl::MutexLock no_writes(&group_mutex_);
  WHORL_ASSIGN_OR_RETURN(GalleryHandle found, Find(name));
  GallerySettings settings = found->settings();
  change(settings);
  WHORL_ASSIGN_OR_RETURN(GalleryList list, Store::Reader(*store_).Galleries());
  std::ranges::find(list.galleries, found->number(), &GalleryRecord::number)->settings = settings;
  WHORL_RETURN_IF_ERROR(StoreGalleries(list));
  const std::shared_ptr<Gallery> gallery = Numbered(found->number());
  const absl::MutexLock lock(&gallery->settings_mutex_);
  gallery->settings_ = settings;
  return found;
}

absl::Status Registry::DeleteGallery(const std::string& name) {
  if (GalleryOrDefault(name) == kDefaultGallery) {
    return absl::FailedPreconditionError("the default gallery cannot be deleted");
  }
  const absl::MutexLock no_writes(&group_mutex_);
  WHORL_ASSIGN_OR_RETURN(const GalleryHandle gallery, Find(name));
  if (gallery->ids().size() > 0) {
    return absl::FailedPreconditionError("gallery \"" + name +
                                         "\" has subjects; delete them first");
  }
  // No later purge would find its tables.
  WHORL_RETURN_IF_ERROR(Numbered(gallery->number())->prints_->Purge());
  WHORL_ASSIGN_OR_RETURN(GalleryList list, Store::Reader(*store_).Galleries());
  std::erase_if(list.galleries, [&](const GalleryRecord& record) { return record.name == name; });
  WHORL_RETURN_IF_ERROR(StoreGalleries(list));
  // All that is left is an empty folder, and the next start tries again.
  store_->RemoveOtherTables(list).IgnoreError();
  const absl::MutexLock lock(&galleries_mutex_);
  galleries_.erase(gallery->number());
  return absl::OkStatus();
}

absl::Status Registry::StoreGalleries(const GalleryList& list) {
  Store::Transaction transaction(*store_);
  transaction.PutGalleries(list);
  return store_->Commit(transaction);
}

absl::StatusOr<size_t> Registry::Purge() {
  const absl::MutexLock lock(&purge_mutex_);
  return store_->Purge([this] {
    // An erasure is stored a moment before it reaches the catalog.
    {
      const absl::MutexLock published(&group_mutex_);
    }
    absl::Status status;
    for (const GalleryHandle& gallery : galleries()) status.Update(gallery->prints_->Purge());
    return status;
  });
}

}  // namespace whorl
