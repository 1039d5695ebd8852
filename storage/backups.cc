#include "storage/backups.h"

#include <rocksdb/utilities/backup_engine.h>

#include <algorithm>
#include <memory>
#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "storage/check.h"

namespace whorl {
namespace {

namespace fs = std::filesystem;

constexpr size_t kCopyBatchBytes = 4 << 20;

template <typename Engine>
absl::StatusOr<std::unique_ptr<Engine>> OpenEngine(const fs::path& backup_dir) {
  Engine* engine = nullptr;
  WHORL_RETURN_IF_ERROR(FromRocks(
      Engine::Open(rocksdb::BackupEngineOptions(backup_dir), rocksdb::Env::Default(), &engine)));
  return std::unique_ptr<Engine>(engine);
}

std::vector<rocksdb::BackupInfo> BackupsOf(const rocksdb::BackupEngineReadOnlyBase& engine) {
  std::vector<rocksdb::BackupInfo> backups;
  engine.GetBackupInfo(&backups);
  return backups;
}

BackupInfo Describe(const rocksdb::BackupInfo& backup) {
  return {backup.backup_id, absl::FromUnixSeconds(backup.timestamp), backup.size};
}

absl::StatusOr<BackupInfo> Choose(const rocksdb::BackupEngineReadOnly& engine,
                                  std::optional<uint32_t> id) {
  const std::vector<rocksdb::BackupInfo> whole = BackupsOf(engine);
  std::vector<rocksdb::BackupID> damaged;
  engine.GetCorruptedBackups(&damaged);
  if (whole.empty() && damaged.empty()) return absl::NotFoundError("there are no backups");
  // Falling back on an older backup loses more, which is for the operator to decide.
  const uint32_t wanted = id.value_or(
      std::max(whole.empty() ? 0 : whole.back().backup_id, damaged.empty() ? 0 : damaged.back()));
  const auto found = std::ranges::find(whole, wanted, &rocksdb::BackupInfo::backup_id);
  if (found != whole.end()) return Describe(*found);
  if (!std::ranges::contains(damaged, wanted)) {
    return absl::NotFoundError(absl::StrCat("there is no backup ", wanted));
  }
  return absl::DataLossError(
      absl::StrCat("backup ", wanted, " is damaged; name another with --backup-id"));
}

absl::Status RequireSound(const fs::path& records, const std::optional<Key>& key) {
  WHORL_ASSIGN_OR_RETURN(const CheckReport report, CheckRecords(records, key));
  return report.damage.empty() ? absl::OkStatus() : absl::DataLossError(report.damage.front());
}

absl::Status CopyTruth(const Database& from, Database& to) {
  const Database::Snapshot snapshot(from);
  std::vector<Database::Edit> edits;
  size_t bytes = 0;
  for (const Column column : {Column::kSubjects, Column::kSamples, Column::kReceipts}) {
    WHORL_RETURN_IF_ERROR(snapshot.Scan(
        column, "", [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
          edits.push_back({column, std::string(key), std::string(value)});
          bytes += value.size();
          if (bytes < kCopyBatchBytes) return true;
          bytes = 0;
          WHORL_RETURN_IF_ERROR(to.Write(std::exchange(edits, {})));
          return true;
        }));
  }
  WHORL_ASSIGN_OR_RETURN(const auto listed, snapshot.Get(Column::kMeta, kGalleriesKey));
  WHORL_ASSIGN_OR_RETURN(const GalleryList list, listed ? DecodeGalleries(*listed) : GalleryList());
  edits.push_back({Column::kMeta, std::string(kGalleriesKey), listed});
  for (const GalleryRecord& gallery : list.galleries) {
    const std::string key = NextSubjectKey(gallery.number);
    WHORL_ASSIGN_OR_RETURN(auto next_key, snapshot.Get(Column::kMeta, key));
    edits.push_back({Column::kMeta, key, std::move(next_key)});
  }
  return to.Write(edits);
}

}  // namespace

absl::StatusOr<BackupInfo> CreateBackup(Store& store, const BackupPolicy& policy) {
  const fs::path& backup_dir = policy.directory;
  WHORL_RETURN_IF_ERROR(CreatePrivateDirectory(backup_dir));
  WHORL_ASSIGN_OR_RETURN(const DirectoryLock lock, DirectoryLock::Acquire(backup_dir));
  WHORL_ASSIGN_OR_RETURN(const auto engine, OpenEngine<rocksdb::BackupEngine>(backup_dir));
  const std::string gallery = absl::BytesToHexString(store.gallery_id());
  for (const rocksdb::BackupInfo& backup : BackupsOf(*engine)) {
    if (backup.app_metadata == gallery) continue;
    return absl::FailedPreconditionError(
        backup_dir.string() + " holds backups of another gallery; name another --backup-dir");
  }
  Database& database = store.database();
  database.Recover().IgnoreError();  // A gallery that cannot be written is still worth a backup.
  rocksdb::CreateBackupOptions options;
  // A flushed file is copied once, and the log by every backup.
  options.flush_before_backup = database.writable();
  WHORL_RETURN_IF_ERROR(database.WithRocks([&](RocksInstance& rocks) {
    return FromRocks(engine->CreateNewBackupWithMetadata(options, &rocks.db(), gallery));
  }));
  WHORL_RETURN_IF_ERROR(FromRocks(engine->PurgeOldBackups(policy.keep)));
  return Describe(BackupsOf(*engine).back());
}

absl::StatusOr<std::vector<BackupInfo>> ListBackups(const fs::path& backup_dir) {
  if (std::error_code error; !fs::is_directory(backup_dir / "meta", error)) {
    return absl::NotFoundError("there are no backups in " + backup_dir.string());
  }
  WHORL_ASSIGN_OR_RETURN(const auto engine, OpenEngine<rocksdb::BackupEngineReadOnly>(backup_dir));
  std::vector<BackupInfo> backups;
  std::ranges::transform(BackupsOf(*engine), std::back_inserter(backups), Describe);
  return backups;
}

absl::StatusOr<BackupInfo> RestoreBackup(const fs::path& backup_dir, std::optional<uint32_t> id,
                                         const Store::Options& target) {
  WHORL_RETURN_IF_ERROR(ListBackups(backup_dir).status());
  WHORL_ASSIGN_OR_RETURN(const DirectoryLock lock, DirectoryLock::Acquire(backup_dir));
  WHORL_ASSIGN_OR_RETURN(const auto engine, OpenEngine<rocksdb::BackupEngineReadOnly>(backup_dir));
  WHORL_ASSIGN_OR_RETURN(const BackupInfo backup, Choose(*engine, id));
  WHORL_ASSIGN_OR_RETURN(const auto directory, DataDirectory::ForWriting(target.data_dir));
  WHORL_RETURN_IF_ERROR(directory.InstallRecords([&](const fs::path& path) {
    WHORL_RETURN_IF_ERROR(FromRocks(engine->RestoreDBFromBackup(backup.id, path, path)));
    return RequireSound(path, target.key);
  }));
  return backup;
}

absl::Status Rekey(const Store::Options& source, const Store::Options& target) {
  WHORL_ASSIGN_OR_RETURN(const auto old_directory, DataDirectory::ForReading(source.data_dir));
  WHORL_ASSIGN_OR_RETURN(const auto from, Database::Open({old_directory.records(), source.key,
                                                          RocksInstance::Mode::kReadTruth}));
  WHORL_ASSIGN_OR_RETURN(const auto directory, DataDirectory::ForWriting(target.data_dir));
  return directory.InstallRecords([&](const fs::path& path) {
    WHORL_RETURN_IF_ERROR(Database::Create({path, target.key}, from->gallery_id()));
    WHORL_ASSIGN_OR_RETURN(auto to, Database::Open({path, target.key}));
    WHORL_RETURN_IF_ERROR(CopyTruth(*from, *to));
    to.reset();
    return RequireSound(path, target.key);
  });
}

}  // namespace whorl
