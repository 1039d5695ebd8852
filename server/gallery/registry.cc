// The rules for galleries: finding, making and removing them.

#include "server/gallery/registry.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "server/gallery/gallery_names.h"

namespace whorl {
namespace {

absl::StatusOr<size_t> IndexIn(const GalleryList& list, const std::string& name) {
  const std::string wanted = GalleryOrDefault(name);
  WHORL_RETURN_IF_ERROR(CheckGalleryName(wanted));
  const auto found = std::ranges::find(list.galleries, wanted, &GalleryRecord::name);
  if (found == list.galleries.end()) return NoSuchGallery(wanted);
  return found - list.galleries.begin();
}

}  // namespace

Registry::Registry(std::string store_id, const SweepMatcher& sweep_matcher,
                   SampleReader::Options samples)
    : store_id_(std::move(store_id)),
      samples_(sweep_matcher, samples),
      list_(std::make_shared<GalleryList>()) {}

std::shared_ptr<const GalleryList> Registry::gallery_list() const {
  const absl::ReaderMutexLock lock(&list_mutex_);
  return list_;
}

void Registry::SetGalleryList(GalleryList list) {
  const absl::MutexLock lock(&list_mutex_);
  list_ = std::make_shared<GalleryList>(std::move(list));
}

absl::StatusOr<GalleryRecord> Registry::Find(const std::string& name) const {
  const std::shared_ptr<const GalleryList> list = gallery_list();
  WHORL_ASSIGN_OR_RETURN(const size_t index, IndexIn(*list, name));
  return list->galleries[index];
}

std::vector<GalleryRecord> Registry::galleries() const {
  std::vector<GalleryRecord> all = gallery_list()->galleries;
  std::ranges::sort(all, {}, &GalleryRecord::name);
  return all;
}

GalleryCounts Registry::counts() const {
  GalleryCounts total;
  for (const GalleryRecord& gallery : galleries()) total += CountsOf(gallery.number);
  return total;
}

absl::StatusOr<GalleryRecord> Registry::CreateGallery(const std::string& name,
                                                      const GallerySettings& settings) {
  WHORL_RETURN_IF_ERROR(CheckGalleryName(name));
  GalleryRecord created;
  WHORL_RETURN_IF_ERROR(ChangeGalleries([&](GalleryList& list, auto /*count_subjects*/) {
    if (const absl::StatusOr<size_t> existing = IndexIn(list, name); existing.ok()) {
      created = list.galleries[*existing];
      if (created.settings == settings) return absl::OkStatus();
      return absl::AlreadyExistsError("gallery \"" + name + "\" exists, with other settings");
    }
    if (list.galleries.size() >= kMaxGalleries || list.last_number == kLastGalleryNumber) {
      return absl::FailedPreconditionError(
          absl::StrCat("a server has at most ", kMaxGalleries, " galleries"));
    }
    created = list.galleries.emplace_back(++list.last_number, name, settings);
    return absl::OkStatus();
  }));
  return created;
}

absl::StatusOr<GalleryRecord> Registry::UpdateGallery(
    const std::string& name, absl::FunctionRef<void(GallerySettings&)> change) {
  GalleryRecord updated;
  WHORL_RETURN_IF_ERROR(
      ChangeGalleries([&](GalleryList& list, auto /*count_subjects*/) -> absl::Status {
        WHORL_ASSIGN_OR_RETURN(const size_t index, IndexIn(list, name));
        change(list.galleries[index].settings);
        updated = list.galleries[index];
        return absl::OkStatus();
      }));
  return updated;
}

absl::Status Registry::DeleteGallery(const std::string& name) {
  if (GalleryOrDefault(name) == kDefaultGallery) {
    return absl::FailedPreconditionError("the default gallery cannot be deleted");
  }
  return ChangeGalleries([&](GalleryList& list, auto count_subjects) -> absl::Status {
    WHORL_ASSIGN_OR_RETURN(const size_t index, IndexIn(list, name));
    if (count_subjects(list.galleries[index].number) > 0) {
      return absl::FailedPreconditionError("gallery \"" + name +
                                           "\" has subjects; delete them first");
    }
    list.galleries.erase(list.galleries.begin() + index);
    return absl::OkStatus();
  });
}

}  // namespace whorl
