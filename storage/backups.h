#ifndef WHORL_STORAGE_BACKUPS_H_
#define WHORL_STORAGE_BACKUPS_H_

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "storage/codec.h"
#include "storage/store.h"

// Copies of a gallery. Values are copied as they are stored, so an encrypted gallery has encrypted
// backups. Index tables are left out, and derived again.

namespace whorl {

struct BackupInfo {
  uint32_t id = 0;
  absl::Time time;
  uint64_t size_bytes = 0;
};

struct BackupPolicy {
  std::filesystem::path directory;
  uint32_t keep = 60;
};

// Adds a backup of every committed change, copying only the files that are new, then removes all
// but the newest `policy.keep`. FAILED_PRECONDITION if the directory holds backups of another
// gallery, which would otherwise be aged out.
absl::StatusOr<BackupInfo> CreateBackup(Store& store, const BackupPolicy& policy);

// Oldest first.
absl::StatusOr<std::vector<BackupInfo>> ListBackups(const std::filesystem::path& backup_dir);

// The two below make a gallery in `target.data_dir`, which must not hold one. It is checked before
// it appears there, and after an error there is none.

// Restores backup `id`, or the newest. `target.key` is the key of the backup.
absl::StatusOr<BackupInfo> RestoreBackup(const std::filesystem::path& backup_dir,
                                         std::optional<uint32_t> id, const Store::Options& target);

// Copies the gallery `source`, which no server may hold, under the key of `target`, or none.
absl::Status Rekey(const Store::Options& source, const Store::Options& target);

}  // namespace whorl

#endif  // WHORL_STORAGE_BACKUPS_H_
