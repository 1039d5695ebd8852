#ifndef WHORL_STORAGE_STORE_H_
#define WHORL_STORAGE_STORE_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "storage/codec.h"
#include "storage/data_directory.h"
#include "storage/database.h"
#include "storage/pages.h"
#include "storage/record_access.h"
#include "storage/records.h"
#include "storage/table_files.h"

namespace whorl {

// The galleries on disk: the truth, from which all else is derived. It knows subjects by their
// keys. Thread-safe. Damage is DATA_LOSS, a full disk RESOURCE_EXHAUSTED and any other fault of the
// disk UNAVAILABLE.
class Store {
 public:
  struct Options {
    std::filesystem::path data_dir;
    std::optional<Key> key = std::nullopt;
    rocksdb::Env* env = nullptr;  // For tests that make the disk fail.
  };

  // The store at one moment. Keep it briefly, and call nothing else of the store meanwhile.
  class Reader final : public RecordSource {
   public:
    // Returns whether to go on.
    using Visitor = absl::FunctionRef<absl::StatusOr<bool>(SubjectKey, SubjectRecord)>;

    explicit Reader(const Store& store) : Reader(*store.database_) {}
    explicit Reader(const Database& database)
        : gallery_id_(database.gallery_id()), snapshot_(database) {}

    absl::StatusOr<GalleryList> Galleries() const;
    absl::StatusOr<std::optional<SubjectRecord>> Subject(SubjectKey subject) const override;
    // Visits the subjects from `first` on, in the order of their keys.
    absl::Status ForEachSubject(SubjectKey first, Visitor visit) const;
    absl::StatusOr<Page> ReadPage(const PageRequest& request) const;
    absl::Status AddSamples(StoredSubject& subject, WithSamples wanted) const;
    absl::StatusOr<SubjectKey> NextKey(GalleryNumber gallery) const override;

    // These three are DATA_LOSS if missing: ask only for what `subject`'s record lists.
    absl::StatusOr<std::string> Sample(SubjectKey subject, const SubjectRecord& record,
                                       size_t sample) const;
    absl::StatusOr<std::string> SweepSignature(SubjectKey subject, size_t finger) const override;
    absl::StatusOr<std::string> SweepFeatures(SubjectKey subject, size_t finger) const;
    // What made the signatures and features; empty if they are not to be trusted.
    absl::StatusOr<std::string> SweepVersion() const;

    // Finds a receipt until the end of the day (in UTC) after it was put.
    absl::StatusOr<std::optional<Receipt>> FindReceipt(std::string_view request_id,
                                                       absl::Time now) const override;
    // When the oldest erasure that awaits a purge was made.
    absl::StatusOr<std::optional<absl::Time>> OldestErasure() const;

    // What PutProgress stored last, or nothing.
    absl::StatusOr<std::optional<std::string>> Progress() const;

   private:
    absl::StatusOr<std::string> Required(Column column, std::string_view key) const;

    const std::string& gallery_id_;
    const Database::Snapshot snapshot_;
  };

  class Transaction final : public RecordEdits {
   public:
    explicit Transaction(const Store& store) : gallery_id_(store.gallery_id()) {}

    void PutGalleries(const GalleryList& list);
    void PutSubject(SubjectKey subject, const SubjectRecord& record) override;
    void PutSample(SubjectKey subject, size_t sample, std::string bytes) override;
    void PutSweep(SubjectKey subject, size_t finger, std::string signature,
                  std::string features) override;
    void Erase(SubjectKey subject, const SubjectRecord& record, absl::Time now) override;
    void AwaitPurge(SubjectKey subject, absl::Time now) override;
    void PutReceipt(std::string_view request_id, const Receipt& receipt, absl::Time now) override;
    void PutNextKey(SubjectKey next) override;
    // How far a cluster's node has come in copying its shard.
    void PutProgress(std::string progress);
    void PutSweepVersion(std::string_view version);

    bool empty() const { return edits_.empty(); }

   private:
    friend class Store;

    std::string gallery_id_;
    std::vector<Database::Edit> edits_;
  };

  // Opens the gallery in options.data_dir, or starts one. FAILED_PRECONDITION, with no file
  // changed, if another process holds it, its format is newer or the key is not its own.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const Options& options);

  const std::string& gallery_id() const { return database_->gallery_id(); }
  // Where `gallery` keeps its index tables. It must not outlive the store.
  TableFiles TablesOf(GalleryNumber gallery) const;
  Database& database() { return *database_; }
  uint64_t FreeDiskBytes() const;

  // All or nothing, and durable on return. See Database::Write for what follows an error.
  absl::Status Commit(const Transaction& transaction) {
    return database_->Write(transaction.edits_);
  }

  // Rewrites the files that hold anything erased so far, and returns the number of erasures.
  // `purge_tables` is called once they are fixed, and must rid the index tables of them.
  absl::StatusOr<size_t> Purge(absl::FunctionRef<absl::Status()> purge_tables);
  // Removes the index tables of every gallery that `list` lacks.
  absl::Status RemoveOtherTables(const GalleryList& list) const;
  // Removes the receipts that FindReceipt no longer finds.
  absl::Status ExpireReceipts(absl::Time now);
  // Removes every signature and all features, and their version.
  absl::Status DiscardSweeps();

 private:
  Store(DataDirectory directory, std::unique_ptr<Database> database);

  const DataDirectory directory_;
  const std::unique_ptr<Database> database_;
};

}  // namespace whorl

#endif  // WHORL_STORAGE_STORE_H_
