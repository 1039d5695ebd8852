#ifndef WHORL_STORAGE_LEDGER_LEDGER_WRITE_H_
#define WHORL_STORAGE_LEDGER_LEDGER_WRITE_H_

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "storage/ledger/ledger.h"
#include "storage/record_access.h"

namespace whorl {

// One commit to the ledger, which is dropped unless Commit is called.
//
// Writers take turns at the head of the log, from LockHead until their commit is replicated. So a
// position is never visible before a smaller one, as those of a sequence may be, and a write is
// decided on all that came before it.
class LedgerWrite final : public RecordSource, public RecordEdits {
 public:
  struct Name {
    GalleryNumber gallery;
    std::string_view id;
  };

  static absl::StatusOr<LedgerWrite> Begin(const Ledger& ledger);

  // Waits until no other write holds `gallery`. It must come before LockHead.
  absl::Status LockGallery(GalleryNumber gallery);

  // All below need this.
  absl::Status LockHead();
  const Head& head() const { return head_; }

  // Reads, in two statements, all that KeyOf and FindReceipt will be asked for.
  absl::Status Fetch(std::span<const Name> subjects, std::span<const std::string_view> request_ids);
  std::optional<SubjectKey> KeyOf(GalleryNumber gallery, const std::string& id) const;

  absl::StatusOr<std::optional<SubjectRecord>> Subject(SubjectKey subject) const override;
  absl::StatusOr<SubjectKey> NextKey(GalleryNumber gallery) const override;
  absl::StatusOr<std::optional<Receipt>> FindReceipt(std::string_view request_id,
                                                     absl::Time now) const override;

  // Nodes derive what they need of a sweep, so the ledger keeps none of it.
  absl::StatusOr<std::string> SweepSignature(SubjectKey, size_t) const override { return ""; }
  void PutSweep(SubjectKey, size_t, std::string, std::string) override {}

  // A subject that is already there must have been fetched.
  void PutSubject(SubjectKey subject, const SubjectRecord& record) override;
  void PutSample(SubjectKey subject, size_t sample, std::string bytes) override;
  void Erase(SubjectKey subject, const SubjectRecord& record, absl::Time now) override;
  void AwaitPurge(SubjectKey subject, absl::Time now) override;
  void PutReceipt(std::string_view request_id, const Receipt& receipt, absl::Time now) override;
  void PutNextKey(SubjectKey next) override;

  void PutGalleries(GalleryList list);
  // Has every node purge its files when it comes to this commit.
  void OrderPurge();

  // Returns once a standby has this commit and all that it has read. After an error it may yet take
  // effect, whole.
  absl::Status Commit();

 private:
  struct Row {
    std::optional<SubjectRecord> record;  // None if the subject is deleted.
    std::map<size_t, std::string> new_samples;
    bool drops_old_samples = false;
  };

  LedgerWrite(const Ledger& ledger, postgres::Pool::Lease connection)
      : ledger_(&ledger), connection_(std::move(connection)) {}

  absl::Status DeleteOldRows();
  absl::Status InsertNewRows();
  absl::Status InsertReceipts();
  absl::Status AppendToLog();

  const Ledger* ledger_;
  postgres::Pool::Lease connection_;
  Head head_;

  absl::flat_hash_map<std::pair<GalleryNumber, std::string>, SubjectKey> keys_;
  absl::flat_hash_map<SubjectKey, SubjectRecord> fetched_;
  absl::flat_hash_map<Digest, Receipt> fetched_receipts_;

  std::map<SubjectKey, Row> rows_;
  std::vector<std::pair<Digest, Receipt>> receipts_;
  size_t erasures_ = 0;
  bool changes_head_ = false;
};

}  // namespace whorl

#endif  // WHORL_STORAGE_LEDGER_LEDGER_WRITE_H_
