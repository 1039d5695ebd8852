#ifndef WHORL_SERVER_GALLERY_WRITE_GROUP_H_
#define WHORL_SERVER_GALLERY_WRITE_GROUP_H_

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/sweep/sweep_catalog.h"
#include "server/gallery/write.h"
#include "storage/store.h"

namespace whorl {

// What a subject has become.
struct SubjectChange {
  std::optional<SubjectRecord> record;  // None if it is deleted.
  std::vector<SweepCatalog::Entry> sweeps = {};
  bool had_sweeps = false;
};

// Writes that have been decided, and remain to be stored and made searchable.
struct WritePlan {
  Store::Transaction transaction;
  std::map<SubjectKey, SubjectChange> changes = {};
};

// The rules of writing. It decides writes one by one, each seeing those before it, and changes
// nothing itself. Nothing else may write to the store until its plan is carried out or dropped.
class WriteGroup {
 public:
  WriteGroup(const Store& store, absl::Time now);

  // A write that fails leaves the plan as it was. One that is SubjectChanged is itself left as it
  // was; any other may be emptied.
  WriteResult Decide(Write& write);

  WritePlan Finish() &&;

 private:
  struct Subject {
    SubjectKey key = 0;
    SubjectRecord record;
  };

  absl::StatusOr<std::optional<Subject>> Find(const Gallery& gallery, const std::string& id) const;
  absl::StatusOr<std::optional<SubjectRecord>> RecordOf(SubjectKey key) const;
  absl::StatusOr<std::optional<Receipt>> FindReceipt(const std::string& request_id) const;
  absl::StatusOr<SubjectRecord> Replay(const Receipt& receipt, Write& write) const;

  absl::StatusOr<SubjectRecord> PerformOnce(Write& write, Objections& objections);
  absl::StatusOr<Subject> Perform(Write& write, Objections& objections);
  absl::StatusOr<Subject> Create(Write& write);
  absl::StatusOr<Subject> Change(Subject subject, Write& write);
  absl::StatusOr<Subject> Mark(Subject subject, const Write& write);
  Subject Delete(const Subject& subject);

  // Lists `other` in `record`, and forgets those there that were deleted.
  absl::Status AddMark(SubjectRecord& record, SubjectKey other) const;
  // Readies the plan for more samples of `subject`.
  absl::Status KeepSweeps(const Subject& subject);
  void Rewrite(Subject& subject, std::vector<PreparedSample> samples);
  void Erase(const Subject& subject);
  void Append(Subject& subject, std::vector<PreparedSample> samples);
  // Stores a record whose samples are the same.
  void Amend(const Subject& subject);

  const std::string& store_id_;
  const Store::Reader reader_;
  const absl::Time now_;

  WritePlan plan_;
  std::map<GalleryNumber, SubjectKey> next_keys_;
  absl::flat_hash_map<std::pair<GalleryNumber, std::string>, SubjectKey> created_;
  // Those of the plan's changes count instead.
  absl::flat_hash_map<SubjectKey, SubjectRecord> amended_;
  absl::flat_hash_map<std::string, Receipt> receipts_;
};

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_WRITE_GROUP_H_
