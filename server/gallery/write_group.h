#ifndef WHORL_SERVER_GALLERY_WRITE_GROUP_H_
#define WHORL_SERVER_GALLERY_WRITE_GROUP_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/sweep/sweep_catalog.h"
#include "server/gallery/subject_ids.h"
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
// nothing itself. Nothing else may write to the gallery until its plan is carried out or dropped.
class WriteGroup {
 public:
  WriteGroup(const Store& store, const SubjectIds& ids, absl::Time now);

  // A write that fails leaves the plan as it was.
  WriteResult Decide(Write write);

  WritePlan Finish() &&;

 private:
  struct Subject {
    SubjectKey key = 0;
    SubjectRecord record;
  };

  absl::StatusOr<std::optional<Subject>> Find(const std::string& id) const;
  absl::StatusOr<std::optional<SubjectRecord>> RecordOf(SubjectKey key) const;
  absl::StatusOr<std::optional<Receipt>> FindReceipt(const std::string& request_id) const;
  WriteResult Replay(const Receipt& receipt, Write write) const;

  absl::StatusOr<Subject> Perform(Write write);
  absl::StatusOr<Subject> Create(Write write);
  absl::StatusOr<Subject> Add(Subject subject, std::vector<PreparedSample> samples);
  Subject Rewrite(Subject subject, std::vector<PreparedSample> samples);
  Subject Delete(const Subject& subject);

  void Revise(SubjectRecord& record) const;
  void Erase(const Subject& subject);
  void Append(Subject& subject, std::vector<PreparedSample> samples);

  const std::string& gallery_id_;
  const Store::Reader reader_;
  const SubjectIds& ids_;
  const absl::Time now_;

  WritePlan plan_;
  std::optional<SubjectKey> next_key_;
  absl::flat_hash_map<std::string, SubjectKey> created_;
  absl::flat_hash_map<std::string, Receipt> receipts_;
};

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_WRITE_GROUP_H_
