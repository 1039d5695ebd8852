#ifndef WHORL_SERVER_GALLERY_WRITE_GROUP_H_
#define WHORL_SERVER_GALLERY_WRITE_GROUP_H_

#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/sweep/sweep_catalog.h"
#include "server/gallery/write.h"
#include "storage/record_access.h"

namespace whorl {

// What a subject has become.
struct SubjectChange {
  std::optional<SubjectRecord> record;  // None if it is deleted.
  std::vector<SweepCatalog::Entry> sweeps = {};
  bool had_sweeps = false;
};

using SubjectChanges = std::map<SubjectKey, SubjectChange>;

// These two edit a subject's fingers, and keep `change` in step.
void AppendSamples(SubjectKey key, SubjectRecord& record, std::vector<PreparedSample> samples,
                   RecordEdits& edits, SubjectChange& change);
void EraseSubject(SubjectKey key, const SubjectRecord& record, absl::Time now, RecordEdits& edits,
                  SubjectChange& change);

struct Decisions {
  std::vector<WriteResult> results;  // One for each write.
  SubjectChanges changes;            // Of fingers, to be made searchable.
};

// The rules of writing. It decides writes one by one, each seeing those before it, and only lists
// the edits. Nothing else may write to the records until those are committed or dropped.
class WriteGroup {
 public:
  struct Records {
    const std::string& store_id;
    const GalleryList& galleries;
    absl::FunctionRef<std::optional<SubjectKey>(GalleryNumber, const std::string&)> key_of;
    const RecordSource& source;
    RecordEdits& edits;
  };

  WriteGroup(Records records, absl::Time now);

  // A write that fails makes no edit. One that is SubjectChanged is itself left as it was; any
  // other may be emptied.
  Decisions Decide(std::span<Write* const> writes) &&;

 private:
  struct Subject {
    SubjectKey key = 0;
    SubjectRecord record;
  };

  absl::StatusOr<std::optional<Subject>> Find(GalleryNumber gallery, const std::string& id) const;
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
  // Readies the changes for more samples of `subject`.
  absl::Status KeepSweeps(const Subject& subject);
  void Rewrite(Subject& subject, std::vector<PreparedSample> samples);
  void Erase(const Subject& subject);
  void Append(Subject& subject, std::vector<PreparedSample> samples);
  // Stores a record whose samples are the same.
  void Amend(const Subject& subject);

  const Records records_;
  const absl::Time now_;

  SubjectChanges changes_;
  std::map<GalleryNumber, SubjectKey> next_keys_;
  absl::flat_hash_map<std::pair<GalleryNumber, std::string>, SubjectKey> created_;
  // Those of `changes_` count instead.
  absl::flat_hash_map<SubjectKey, SubjectRecord> amended_;
  absl::flat_hash_map<std::string, Receipt> receipts_;
};

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_WRITE_GROUP_H_
