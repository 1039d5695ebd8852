#ifndef WHORL_SERVER_GALLERY_GALLERY_NAMES_H_
#define WHORL_SERVER_GALLERY_GALLERY_NAMES_H_

#include <string>

#include "absl/status/status.h"
#include "storage/records.h"

namespace whorl {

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

#endif  // WHORL_SERVER_GALLERY_GALLERY_NAMES_H_
