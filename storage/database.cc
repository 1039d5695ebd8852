#include "storage/database.h"

#include <fcntl.h>
#include <rocksdb/db.h>
#include <rocksdb/env.h>
#include <unistd.h>

#include <fstream>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "storage/stored.pb.h"

namespace whorl {
namespace {

using Mode = RocksInstance::Mode;

std::string PlaceOf(Column column, std::string_view key) {
  return std::string(1, static_cast<char>(column)).append(key);
}

absl::Status Closed() { return absl::UnavailableError("storage failed, and cannot be read yet"); }

// With no `codec`, the values are stored as they are.
absl::Status WriteSynced(const RocksInstance& rocks, std::span<const Database::Edit> edits,
                         const Codec* codec) {
  rocksdb::WriteBatch batch;
  std::string buffer;
  for (const auto& [column, key, value] : edits) {
    if (value) {
      const std::string_view stored =
          codec != nullptr ? codec->Encode(PlaceOf(column, key), *value, buffer) : *value;
      WHORL_RETURN_IF_ERROR(FromRocks(batch.Put(rocks[column], key, stored)));
    } else {
      WHORL_RETURN_IF_ERROR(FromRocks(batch.Delete(rocks[column], key)));
    }
  }
  rocksdb::WriteOptions options;
  options.sync = true;
  return FromRocks(rocks.db().Write(options, &batch));
}

// What puts the keys of `edits` back as they are stored now. Empty if one cannot be read, since
// part of an undo would leave half of a write.
std::vector<Database::Edit> UndoOf(const RocksInstance& rocks,
                                   std::span<const Database::Edit> edits) {
  std::vector<Database::Edit> undo;
  for (const Database::Edit& edit : edits) {
    std::string stored;
    const rocksdb::Status status = rocks.db().Get({}, rocks[edit.column], edit.key, &stored);
    if (!status.ok() && !status.IsNotFound()) return {};
    undo.push_back({edit.column, edit.key, std::nullopt});
    if (status.ok()) undo.back().value = std::move(stored);
  }
  return undo;
}

absl::StatusOr<stored::Header> ReadHeader(const RocksInstance& rocks,
                                          const Database::Options& options) {
  std::string bytes;
  const rocksdb::Status status = rocks.db().Get({}, kHeaderKey, &bytes);
  if (!status.IsNotFound()) WHORL_RETURN_IF_ERROR(FromRocks(status));
  stored::Header header;
  if (!header.ParseFromString(bytes) || header.format_version() == 0) {
    return absl::FailedPreconditionError(options.path.string() + " is not a Whorl gallery");
  }
  if (header.format_version() > kFormatVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat("the gallery has format version ", header.format_version(),
                     ", and this whorld reads up to ", kFormatVersion, "; use a newer release"));
  }
  if (header.key_check() == Codec(options.key, header.gallery_id()).key_check()) return header;
  if (!options.key) {
    return absl::FailedPreconditionError("the gallery is encrypted; name its key with --key-file");
  }
  return absl::FailedPreconditionError(
      header.key_check().empty()
          ? "the gallery is not encrypted, yet a key was given; `whorld rekey` encrypts it"
          : "wrong key: the gallery is encrypted with another one");
}

}  // namespace

// The sequence number of the last acknowledged write, in a file of its own. RocksDB cannot tell a
// log that a power cut tore, which is harmless, from one that was damaged or removed; this can. It
// is not synced, so it may lag behind the log but is never ahead.
class Database::Acknowledgements {
 public:
  static absl::Status Check(const std::filesystem::path& folder, uint64_t recovered) {
    std::ifstream file(folder / kName);
    uint64_t acknowledged = 0;
    if (!(file >> acknowledged) || acknowledged <= recovered) return absl::OkStatus();
    return absl::DataLossError(absl::StrCat(
        "stored data is damaged: the write-ahead log has lost acknowledged writes. Restore a "
        "backup, or remove ",
        (folder / kName).string(), " to go on without them"));
  }

  explicit Acknowledgements(const std::filesystem::path& folder)
      : file_(open((folder / kName).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) {}
  ~Acknowledgements() { close(file_); }

  // A failure here only makes the file lag.
  void Note(uint64_t sequence) const {
    const std::string line = absl::StrCat(absl::Dec(sequence, absl::kZeroPad20), "\n");
    std::ignore = pwrite(file_, line.data(), line.size(), 0);
  }

 private:
  static constexpr std::string_view kName = "ACKNOWLEDGED";

  const int file_;
};

Database::Snapshot::Snapshot(const Database& database)
    : lock_(&database.snapshot_mutex_),
      codec_(database.codec_),
      rocks_(database.rocks_.get()),
      snapshot_(rocks_ != nullptr ? rocks_->db().GetSnapshot() : nullptr) {}

Database::Snapshot::~Snapshot() {
  if (snapshot_ != nullptr) rocks_->db().ReleaseSnapshot(snapshot_);
}

absl::StatusOr<std::optional<std::string>> Database::Snapshot::Get(Column column,
                                                                   std::string_view key) const {
  if (rocks_ == nullptr) return Closed();
  rocksdb::ReadOptions options;
  options.snapshot = snapshot_;
  rocksdb::PinnableSlice stored;
  const rocksdb::Status status = rocks_->db().Get(options, (*rocks_)[column], key, &stored);
  if (status.IsNotFound()) return std::nullopt;
  WHORL_RETURN_IF_ERROR(FromRocks(status));
  std::string buffer;
  WHORL_ASSIGN_OR_RETURN(const std::string_view value,
                         codec_.Decode(PlaceOf(column, key), stored.ToStringView(), buffer));
  return std::string(value);
}

absl::Status Database::Snapshot::Scan(Column column, std::string_view first, Visitor visit) const {
  if (rocks_ == nullptr) return Closed();
  rocksdb::ReadOptions options;
  options.snapshot = snapshot_;
  options.fill_cache = false;
  const std::unique_ptr<rocksdb::Iterator> cursor(
      rocks_->db().NewIterator(options, (*rocks_)[column]));
  std::string buffer;
  for (cursor->Seek(first); cursor->Valid(); cursor->Next()) {
    const std::string_view key = cursor->key().ToStringView();
    WHORL_ASSIGN_OR_RETURN(
        const std::string_view value,
        codec_.Decode(PlaceOf(column, key), cursor->value().ToStringView(), buffer));
    WHORL_ASSIGN_OR_RETURN(const bool more, visit(key, value));
    if (!more) break;
  }
  return FromRocks(cursor->status());
}

absl::Status Database::Create(const Options& options, std::string_view gallery_id) {
  stored::Header header;
  header.set_format_version(kFormatVersion);
  header.set_gallery_id(std::string(gallery_id));
  header.set_key_check(Codec(options.key, gallery_id).key_check());
  WHORL_ASSIGN_OR_RETURN(const auto rocks,
                         RocksInstance::Open({options.path, options.env}, Mode::kCreate));
  const Edit edit{Column::kMeta, std::string(kHeaderKey), header.SerializeAsString()};
  WHORL_RETURN_IF_ERROR(WriteSynced(*rocks, {&edit, 1}, nullptr));
  return rocks->Flush();
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(Options options) {
  WHORL_ASSIGN_OR_RETURN(auto preview,
                         RocksInstance::Open({options.path, options.env}, Mode::kReadHeader));
  WHORL_ASSIGN_OR_RETURN(const stored::Header header, ReadHeader(*preview, options));
  WHORL_RETURN_IF_ERROR(
      Acknowledgements::Check(options.path, preview->db().GetLatestSequenceNumber()));
  preview.reset();

  std::unique_ptr<Database> database(new Database(std::move(options), header.gallery_id()));
  absl::StatusOr<std::unique_ptr<RocksInstance>> rocks =
      database->OpenRocks(database->options_.mode);
  if (absl::IsResourceExhausted(rocks.status())) {
    // A full disk must not keep the gallery from being searched.
    database->failed_ = true;
    rocks = database->OpenRocks(Mode::kRead);
  }
  WHORL_ASSIGN_OR_RETURN(database->rocks_, std::move(rocks));
  return database;
}

Database::Database(Options options, std::string gallery_id)
    : options_(std::move(options)),
      gallery_id_(std::move(gallery_id)),
      codec_(options_.key, gallery_id_) {
  if (options_.mode == Mode::kWrite) {
    acknowledgements_ = std::make_unique<Acknowledgements>(options_.path);
  }
}

Database::~Database() {
  // A last chance to undo a failed write.
  Recover().IgnoreError();
}

absl::StatusOr<std::unique_ptr<RocksInstance>> Database::OpenRocks(Mode mode) {
  return RocksInstance::Open({options_.path, options_.env, [this] { failed_ = true; }}, mode);
}

absl::Status Database::Write(std::span<const Edit> edits) {
  absl::MutexLock lock(&write_mutex_);
  WHORL_RETURN_IF_ERROR(RecoverLocked());
  if (absl::Status status = WriteSynced(*rocks_, edits, &codec_); !status.ok()) {
    // The write is not in the memtables, but it may be in the log, which recovery replays.
    failed_ = true;
    undo_ = UndoOf(*rocks_, edits);
    return status;
  }
  acknowledgements_->Note(rocks_->db().GetLatestSequenceNumber());
  return absl::OkStatus();
}

absl::Status Database::Recover() {
  if (!failed_) return absl::OkStatus();
  absl::MutexLock lock(&write_mutex_);
  return RecoverLocked();
}

// RocksDB can resume in place after only some failures, and would go on appending to a log whose
// end is in doubt. Opening it again serves for all, and is the path that every restart exercises.
absl::Status Database::RecoverLocked() {
  if (!failed_) return absl::OkStatus();
  WHORL_RETURN_IF_ERROR(ProbeDisk());
  if (!loan_mutex_.TryLock()) {
    return absl::UnavailableError("storage failed, and recovers once the backup or purge ends");
  }
  const absl::Cleanup unlocker = [this] { loan_mutex_.Unlock(); };
  absl::MutexLock no_snapshots(&snapshot_mutex_);
  rocks_.reset();
  failed_ = false;
  absl::StatusOr<std::unique_ptr<RocksInstance>> rocks = OpenRocks(Mode::kWrite);
  absl::Status status = rocks.status();
  if (status.ok() && !undo_.empty()) status = WriteSynced(**rocks, undo_, nullptr);
  if (!rocks.ok()) rocks = OpenRocks(Mode::kRead);
  if (rocks.ok()) rocks_ = *std::move(rocks);
  if (status.ok()) {
    undo_.clear();
  } else {
    failed_ = true;
  }
  return status;
}

// Spares readers a reopening that is bound to fail.
absl::Status Database::ProbeDisk() const {
  rocksdb::Env* const env = options_.env != nullptr ? options_.env : rocksdb::Env::Default();
  const std::string path = options_.path / "PROBE";
  const rocksdb::Status status =
      rocksdb::WriteStringToFile(env, std::string(1 << 20, '\0'), path, /*should_sync=*/true);
  env->DeleteFile(path).PermitUncheckedError();
  return FromRocks(status);
}

absl::Status Database::Clear(Column column) {
  absl::MutexLock lock(&write_mutex_);
  WHORL_RETURN_IF_ERROR(RecoverLocked());
  absl::MutexLock no_loans(&loan_mutex_);
  absl::MutexLock no_snapshots(&snapshot_mutex_);
  absl::Status status = rocks_->Clear(column);
  if (!status.ok()) {
    rocks_.reset();
    failed_ = true;
  }
  return status;
}

absl::Status Database::DeleteBefore(Column column, std::string_view limit) {
  return WithRocks([&](RocksInstance& rocks) {
    const rocksdb::Slice end(limit);
    // A concurrent Write may note this one's sequence number as acknowledged.
    rocksdb::WriteOptions synced;
    synced.sync = true;
    WHORL_RETURN_IF_ERROR(FromRocks(rocks.db().DeleteRange(synced, rocks[column], "", end)));
    return FromRocks(rocks.db().CompactRange({}, rocks[column], nullptr, &end));
  });
}

void Database::AwaitSnapshots() const { absl::MutexLock no_snapshots(&snapshot_mutex_); }

absl::Status Database::Scrub(std::span<const Range> ranges) {
  WHORL_RETURN_IF_ERROR(Recover());
  return WithRocks([&](RocksInstance& rocks) {
    rocksdb::DB& db = rocks.db();
    // Snapshots, and the jobs that began while they lived, preserve old values and old files.
    const auto settle = [&] {
      AwaitSnapshots();
      WHORL_RETURN_IF_ERROR(FromRocks(db.PauseBackgroundWork()));
      return FromRocks(db.ContinueBackgroundWork());
    };
    WHORL_RETURN_IF_ERROR(rocks.Flush());
    WHORL_RETURN_IF_ERROR(settle());

    rocksdb::CompactRangeOptions options;
    options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
    options.exclusive_manual_compaction = false;
    options.canceled = &scrubs_cancelled_;
    for (const Range& range : ranges) {
      const rocksdb::Slice first(range.first);
      const rocksdb::Slice last(range.last);
      WHORL_RETURN_IF_ERROR(
          FromRocks(db.CompactRange(options, rocks[range.column], &first, &last)));
    }

    WHORL_RETURN_IF_ERROR(settle());
    // Enabling deletions makes RocksDB look for obsolete files now.
    WHORL_RETURN_IF_ERROR(FromRocks(db.DisableFileDeletions()));
    return FromRocks(db.EnableFileDeletions(/*force=*/false));
  });
}

absl::Status Database::WithRocks(absl::FunctionRef<absl::Status(RocksInstance&)> use) {
  absl::MutexLock lock(&loan_mutex_);
  return rocks_ != nullptr ? use(*rocks_) : Closed();
}

uint64_t Database::EstimateCount(Column column) const {
  absl::ReaderMutexLock lock(&snapshot_mutex_);
  uint64_t count = 0;
  if (rocks_ == nullptr) return count;
  rocks_->db().GetIntProperty((*rocks_)[column], rocksdb::DB::Properties::kEstimateNumKeys, &count);
  return count;
}

Database::Usage Database::usage() const {
  using Properties = rocksdb::DB::Properties;
  absl::ReaderMutexLock lock(&snapshot_mutex_);
  Usage usage;
  if (rocks_ == nullptr) return usage;
  rocksdb::DB& db = rocks_->db();
  db.GetAggregatedIntProperty(Properties::kTotalSstFilesSize, &usage.sst_bytes);
  db.GetAggregatedIntProperty(Properties::kSizeAllMemTables, &usage.memtable_bytes);
  db.GetAggregatedIntProperty(Properties::kEstimatePendingCompactionBytes,
                              &usage.pending_compaction_bytes);
  db.GetIntProperty(Properties::kBlockCacheUsage, &usage.block_cache_bytes);
  return usage;
}

}  // namespace whorl
