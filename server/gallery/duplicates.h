#ifndef WHORL_SERVER_GALLERY_DUPLICATES_H_
#define WHORL_SERVER_GALLERY_DUPLICATES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/gallery/registry.h"

// Finding people who are enrolled twice.

namespace whorl {

// The best matches of `probe` in `gallery`, which is of the fingers of `subject`, but for that
// subject and those marked as different from it. A subject that is not enrolled has the key 0.
absl::StatusOr<std::vector<Match>> FindAliases(const Registry& registry, GalleryNumber gallery,
                                               const StoredSubject& subject, const Probe& probe,
                                               SearchOptions options);

// Leaves of `matches`, which are best first, those that FindAliases would give.
void KeepAliases(const StoredSubject& subject, std::vector<Match>& matches);

struct DuplicatePair {
  std::string later_id;
  std::string earlier_id;
  float score = 0;
};

struct DuplicatePage {
  std::vector<DuplicatePair> pairs;
  size_t examined = 0;
  std::optional<uint64_t> next_serial;
};

// Examines up to `max_subjects` from `first_serial` on, but starts no more of them once `patience`
// has run out. Over all pages a pair comes once.
absl::StatusOr<DuplicatePage> FindDuplicates(Registry& registry, GalleryNumber gallery,
                                             uint64_t first_serial, size_t max_subjects,
                                             absl::Duration patience, const SearchOptions& options);

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_DUPLICATES_H_
