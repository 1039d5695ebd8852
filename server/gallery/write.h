#ifndef WHORL_SERVER_GALLERY_WRITE_H_
#define WHORL_SERVER_GALLERY_WRITE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/gallery/findings.h"
#include "server/gallery/sample_reader.h"
#include "storage/pages.h"
#include "storage/records.h"

namespace whorl {

inline constexpr size_t kMaxAttributes = 32;
inline constexpr size_t kMaxDifferentFrom = 100;

// What the duplicate check has against a write.
struct Objections {
  std::vector<Match> duplicates;
  std::vector<Position> mismatched_positions;

  bool empty() const { return duplicates.empty() && mismatched_positions.empty(); }
};

// The search of a duplicate check.
struct DuplicateSearch {
  StoredSubject subject;  // Its key is 0 if it is new.
  Probe probe;
};

// What was worked out for a write before its turn.
struct Groundwork {
  // The samples that the subject had then. With others the write is SubjectChanged.
  std::vector<SampleRecord> basis;
  Objections objections = {};
  std::optional<DuplicateSearch> search = std::nullopt;  // None if there was nothing to search for.
  // If the write removes fingers, what remains of the subject's samples, or why it cannot.
  absl::StatusOr<std::vector<PreparedSample>> remainder = std::vector<PreparedSample>();
};

// One change to one subject. The API's requests say what the fields mean.
struct Write {
  // Receipts depend on these numbers.
  enum class Kind : char {
    kCreate = 0,
    kAdd = 1,
    kReplace = 2,
    kDelete = 3,
    // New fingers for the samples that the subject has, under the same revision. SubjectChanged if
    // it has other samples by now, or is gone.
    kReread = 4,
    kReplaceFingers = 5,
    kUpdate = 6,
    kMarkDifferent = 7,
    kWithdrawMark = 8,
  };
  enum class Check : uint8_t { kNone, kRefuse, kOverride };

  // What an imported subject keeps.
  struct History {
    uint64_t revision = 1;
    absl::Time create_time;
    absl::Time update_time;
  };

  GalleryRecord gallery;
  Kind kind = Kind::kCreate;
  std::string subject_id;
  std::vector<PreparedSample> samples = {};
  std::string request_id = {};
  std::optional<uint64_t> expected_revision = std::nullopt;
  std::optional<History> history = std::nullopt;
  Attributes attributes = {};
  std::vector<std::string> removed_attributes = {};
  std::optional<Position> removed_position = std::nullopt;
  std::optional<uint32_t> removed_finger = std::nullopt;
  // The other subject of a mark, or those of an imported subject's marks.
  std::vector<std::string> others = {};
  Check check = Check::kNone;
  bool dry_run = false;
  // The registry fills this in.
  std::optional<Groundwork> groundwork = std::nullopt;

  bool removes_fingers() const {
    return kind == Kind::kReplaceFingers || removed_position || removed_finger;
  }
};

struct WriteResult {
  // As the write left it; after a deletion, an empty record.
  absl::StatusOr<SubjectRecord> subject;
  // Those that refused the write, or that it overrode.
  Objections objections = {};
};

// Tells writes with the same request id apart. That id is a salt which is stored nowhere, so the
// digest betrays nothing of the subject.
Digest DigestOfWrite(std::string_view store_id, const Write& write);
// For a write that names no subject.
std::string GeneratedId(std::string_view store_id, const Write& write);

// INVALID_ARGUMENT if a subject may not have so many.
absl::Status CheckAttributeCount(size_t count);

// Whether `record` lists `sample`.
bool Has(const SubjectRecord& record, const PreparedSample& sample);
// Lists `sample` in `record`, which takes its fingers.
void List(PreparedSample& sample, SubjectRecord& record);

// The samples of `subject` as they were enrolled, which takes their bytes. Of one that was not
// read, only the fingers are there.
absl::StatusOr<std::vector<PreparedSample>> RestoreSamples(const SampleReader& reader,
                                                           StoredSubject& subject);

inline absl::Status NoSuchSubject(const std::string& id) {
  return absl::NotFoundError("there is no subject \"" + id + "\"");
}

inline absl::Status SubjectChanged() { return absl::AbortedError("the subject has changed"); }

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_WRITE_H_
