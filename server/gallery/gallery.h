#ifndef WHORL_SERVER_GALLERY_GALLERY_H_
#define WHORL_SERVER_GALLERY_GALLERY_H_

#include <cstddef>
#include <memory>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "core/search/catalog.h"
#include "core/sweep/sweep_catalog.h"
#include "server/gallery/subject_ids.h"
#include "storage/records.h"
#include "storage/table_files.h"

namespace whorl {

// One named list of subjects, as it is held in memory. Only the Registry changes it. Thread-safe.
class Gallery {
 public:
  struct Stats {
    size_t subjects = 0;
    size_t prints = 0;
    size_t sweeps = 0;
    size_t memory_bytes = 0;

    Stats& operator+=(const Stats& more);
  };

  Gallery(const GalleryRecord& record, TableFiles tables);

  GalleryNumber number() const { return number_; }
  const std::string& name() const { return name_; }
  GallerySettings settings() const;
  Stats stats() const;

  const SubjectIds& ids() const { return ids_; }
  const Catalog& prints() const { return *prints_; }
  const SweepCatalog& sweeps() const { return sweeps_; }

 private:
  friend class Registry;

  const GalleryNumber number_;
  const std::string name_;
  TableFiles tables_;
  SubjectIds ids_;
  std::unique_ptr<Catalog> prints_;
  SweepCatalog sweeps_;

  mutable absl::Mutex settings_mutex_;
  GallerySettings settings_ ABSL_GUARDED_BY(settings_mutex_);

  // Held from a write's duplicate check until it is searchable, so that the next check finds it.
  mutable absl::Mutex check_mutex_;
};

// Keeps a gallery usable, and empty, even if it is deleted meanwhile.
using GalleryHandle = std::shared_ptr<const Gallery>;

// INVALID_ARGUMENT with the rule, unless a gallery may have this name.
absl::Status CheckGalleryName(const std::string& name);

// What a request's `gallery` field means.
inline std::string GalleryOrDefault(const std::string& name) {
  return name.empty() ? std::string(kDefaultGallery) : name;
}

inline absl::Status NoSuchGallery(const std::string& name) {
  return absl::NotFoundError("there is no gallery \"" + name + "\"");
}

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_GALLERY_H_
