#ifndef WHORL_STORAGE_DATABASE_H_
#define WHORL_STORAGE_DATABASE_H_

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "storage/codec.h"
#include "storage/layout.h"
#include "storage/rocks_instance.h"

namespace rocksdb {
class Snapshot;
}  // namespace rocksdb

namespace whorl {

// Columns of values that pass through the codec, written atomically and durably. It knows what to
// do when the disk fails, and nothing about subjects. Thread-safe; errors are those of FromRocks.
class Database {
 public:
  struct Options {
    std::filesystem::path path;
    std::optional<Key> key = std::nullopt;
    RocksInstance::Mode mode = RocksInstance::Mode::kWrite;
    rocksdb::Env* env = nullptr;  // For tests that make the disk fail.
  };
  struct Edit {
    Column column;
    std::string key;
    std::optional<std::string> value;  // None deletes.
  };
  struct Range {
    Column column;
    std::string first;
    std::string last;
  };
  struct Usage {
    uint64_t sst_bytes = 0;
    uint64_t memtable_bytes = 0;
    uint64_t block_cache_bytes = 0;
    uint64_t pending_compaction_bytes = 0;
  };

  // The database at one moment. Keep it briefly, and call nothing else of the database meanwhile.
  class Snapshot {
   public:
    // Returns whether to go on.
    using Visitor =
        absl::FunctionRef<absl::StatusOr<bool>(std::string_view key, std::string_view value)>;

    explicit Snapshot(const Database& database);
    ~Snapshot();

    absl::StatusOr<std::optional<std::string>> Get(Column column, std::string_view key) const;
    // Visits the keys from `first` on, in order.
    absl::Status Scan(Column column, std::string_view first, Visitor visit) const;

   private:
    const absl::ReaderMutexLock lock_;
    const Codec& codec_;
    const RocksInstance* const rocks_;
    const rocksdb::Snapshot* const snapshot_;
  };

  // Makes an empty database at options.path.
  static absl::Status Create(const Options& options, std::string_view gallery_id);
  // FAILED_PRECONDITION for a newer format or a wrong, missing or needless key; DATA_LOSS if an
  // acknowledged write is gone. These refusals change no file.
  static absl::StatusOr<std::unique_ptr<Database>> Open(Options options);
  ~Database();

  const std::string& gallery_id() const { return gallery_id_; }
  const Codec& codec() const { return codec_; }

  // Applies all of `edits`, in order, and syncs the log. After an error none is applied, unless the
  // process dies before the disk works again: then all may be. Reads go on meanwhile.
  absl::Status Write(std::span<const Edit> edits);
  // Makes the database writable again after a failure, if its cause is gone. Write does this too.
  absl::Status Recover();
  bool writable() const { return !failed_; }

  // Empties `column` even if its files are damaged. Holds up readers.
  absl::Status Clear(Column column);
  // Deletes the keys before `limit` and gives their space back.
  absl::Status DeleteBefore(Column column, std::string_view limit);
  // Returns when no file holds a value in `ranges` that was deleted or overwritten before the call.
  absl::Status Scrub(std::span<const Range> ranges);
  // Makes the present and every later Scrub give up.
  void CancelScrubs() { scrubs_cancelled_ = true; }

  // Lends RocksDB itself, while no Scrub or recovery runs.
  absl::Status WithRocks(absl::FunctionRef<absl::Status(RocksInstance&)> use);
  Usage usage() const;
  uint64_t EstimateCount(Column column) const;

 private:
  class Acknowledgements;

  Database(Options options, std::string gallery_id);

  absl::StatusOr<std::unique_ptr<RocksInstance>> OpenRocks(RocksInstance::Mode mode);
  absl::Status RecoverLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(write_mutex_);
  absl::Status ProbeDisk() const;
  void AwaitSnapshots() const;

  const Options options_;
  const std::string gallery_id_;
  const Codec codec_;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> scrubs_cancelled_ = false;

  absl::Mutex write_mutex_;
  // The stored values that a failed write would have replaced.
  std::vector<Edit> undo_ ABSL_GUARDED_BY(write_mutex_);
  std::unique_ptr<Acknowledgements> acknowledgements_ ABSL_PT_GUARDED_BY(write_mutex_);

  // Replacing `rocks_` takes all three mutexes, so any one keeps it alive. It is null only after a
  // recovery that could not even read.
  absl::Mutex loan_mutex_;
  mutable absl::Mutex snapshot_mutex_;
  std::unique_ptr<RocksInstance> rocks_;
};

}  // namespace whorl

#endif  // WHORL_STORAGE_DATABASE_H_
