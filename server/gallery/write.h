#ifndef WHORL_SERVER_GALLERY_WRITE_H_
#define WHORL_SERVER_GALLERY_WRITE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/gallery/sample_reader.h"
#include "storage/records.h"

namespace whorl {

// One change to one subject. EnrollRequest in the API says what the fields mean.
struct Write {
  // Receipts depend on these numbers.
  enum class Kind : char {
    kCreate = 0,
    kAdd = 1,
    kReplace = 2,
    kDelete = 3,
    // New fingers for the samples that the subject has, under the same revision. ABORTED if it has
    // other samples by now, or is gone.
    kReread = 4,
  };

  // What an imported subject keeps.
  struct History {
    uint64_t revision = 1;
    absl::Time create_time;
    absl::Time update_time;
  };

  Kind kind = Kind::kCreate;
  std::string subject_id;
  std::vector<PreparedSample> samples = {};
  std::string request_id = {};
  std::optional<uint64_t> expected_revision = std::nullopt;
  std::optional<History> history = std::nullopt;
};

// The subject as the write left it; after a deletion, an empty record.
using WriteResult = absl::StatusOr<SubjectRecord>;

inline absl::Status NoSuchSubject(const std::string& id) {
  return absl::NotFoundError("there is no subject \"" + id + "\"");
}

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_WRITE_H_
