#ifndef WHORL_STORAGE_RECORD_ACCESS_H_
#define WHORL_STORAGE_RECORD_ACCESS_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "storage/records.h"

// What the rules of writing need of the place where records are kept: RocksDB for a lone server,
// and PostgreSQL for a cluster.

namespace whorl {

// The records at one moment.
class RecordSource {
 public:
  virtual ~RecordSource() = default;

  virtual absl::StatusOr<std::optional<SubjectRecord>> Subject(SubjectKey subject) const = 0;
  // A key above all that were ever stored in `gallery`.
  virtual absl::StatusOr<SubjectKey> NextKey(GalleryNumber gallery) const = 0;
  // Finds a receipt for at least a day after it was put.
  virtual absl::StatusOr<std::optional<Receipt>> FindReceipt(std::string_view request_id,
                                                             absl::Time now) const = 0;
  // What PutSweep kept of a finger that `subject`'s record lists as a sweep.
  virtual absl::StatusOr<std::string> SweepSignature(SubjectKey subject, size_t finger) const = 0;
};

// Changes to commit together. A later one overrides an earlier.
class RecordEdits {
 public:
  virtual ~RecordEdits() = default;

  virtual void PutSubject(SubjectKey subject, const SubjectRecord& record) = 0;
  virtual void PutSample(SubjectKey subject, size_t sample, std::string bytes) = 0;
  virtual void PutSweep(SubjectKey subject, size_t finger, std::string signature,
                        std::string features) = 0;
  // Removes all that is stored for `record`, and leaves word for the next purge.
  virtual void Erase(SubjectKey subject, const SubjectRecord& record, absl::Time now) = 0;
  // Only leaves that word, for a record of which a part is overwritten.
  virtual void AwaitPurge(SubjectKey subject, absl::Time now) = 0;
  virtual void PutReceipt(std::string_view request_id, const Receipt& receipt, absl::Time now) = 0;
  virtual void PutNextKey(SubjectKey next) = 0;
};

}  // namespace whorl

#endif  // WHORL_STORAGE_RECORD_ACCESS_H_
