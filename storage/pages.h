#ifndef WHORL_STORAGE_PAGES_H_
#define WHORL_STORAGE_PAGES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "storage/records.h"

// Subjects as they are read back, one or a page at a time.

namespace whorl {

// Which samples to read with a record.
enum class WithSamples : uint8_t { kNone, kSweeps, kAll };

struct StoredSubject {
  SubjectKey key = 0;
  SubjectRecord record;
  // One for each of the record's, unless none was asked for; empty if it was not asked for.
  std::vector<std::string> samples = {};
};

struct PageRequest {
  SubjectKey first = 0;
  SubjectKey last = 0;
  size_t max_subjects = 0;
  WithSamples samples = WithSamples::kNone;
  // A page ends before its subjects and those samples pass this size, unless the first does.
  size_t max_bytes = SIZE_MAX;

  // For the subjects of `gallery` from a serial number on, in the order of their first enrolment.
  static PageRequest Of(GalleryNumber gallery, uint64_t first_serial, size_t max_subjects,
                        WithSamples samples);
};

struct Page {
  // Takes the subjects from `request.first` on, in the order of their keys and as yet without
  // samples. Returns whether it wants another.
  bool Offer(SubjectKey key, SubjectRecord record, const PageRequest& request);

  std::vector<StoredSubject> subjects;
  std::optional<SubjectKey> next;  // None on the last page.
  size_t bytes = 0;
};

bool IsWanted(const SubjectRecord& record, uint32_t sample, WithSamples wanted);

// DATA_LOSS unless `bytes` are those that `sample` stands for.
absl::Status CheckSample(const SampleRecord& sample, const std::string& bytes);

}  // namespace whorl

#endif  // WHORL_STORAGE_PAGES_H_
