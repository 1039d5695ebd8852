#ifndef WHORL_SERVER_GALLERY_SUBJECTS_H_
#define WHORL_SERVER_GALLERY_SUBJECTS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/gallery/gallery.h"
#include "storage/store.h"

// Reading a gallery's subjects from the store.

namespace whorl {

// Which samples to read with a record.
enum class WithSamples : uint8_t { kNone, kSweeps, kAll };

struct StoredSubject {
  SubjectKey key = 0;
  SubjectRecord record;
  // For ParseStoredSample, one for each of the record's; empty if it was not asked for.
  std::vector<std::string> samples = {};
};

struct PageRequest {
  uint64_t first_serial = 0;
  size_t max_subjects = 0;
  WithSamples samples = WithSamples::kNone;
  // A page ends before its subjects and those samples pass this size, unless the first does.
  size_t max_bytes = SIZE_MAX;
};

struct Page {
  std::vector<StoredSubject> subjects;
  std::optional<uint64_t> next_serial;
};

// NOT_FOUND for an unknown subject.
absl::StatusOr<StoredSubject> ReadSubject(const Store::Reader& reader, const Gallery& gallery,
                                          const std::string& id, WithSamples samples);

// In the order of first enrolment.
absl::StatusOr<Page> ReadPage(const Store& store, const Gallery& gallery,
                              const PageRequest& request);

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_SUBJECTS_H_
