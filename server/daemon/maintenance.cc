#include <iostream>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "server/daemon/commands.h"
#include "server/daemon/files.h"
#include "storage/backups.h"
#include "storage/check.h"

namespace whorl::commands {
namespace {

absl::Status RequireBackupDir(const Settings& settings) {
  if (!settings.backup_dir.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError("name the backups' folder with --backup-dir");
}

std::string TimeOf(const BackupInfo& backup) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", backup.time, absl::UTCTimeZone());
}

}  // namespace

absl::Status Check(const Settings& settings) {
  WHORL_ASSIGN_OR_RETURN(const auto options, StoreOptions(settings.data_dir, settings.key_file));
  WHORL_ASSIGN_OR_RETURN(const CheckReport report, CheckGallery(options));
  for (const std::string& note : report.damage) std::cout << "Damaged: " << note << '\n';
  for (const std::string& note : report.derived_damage) {
    std::cout << "Damaged, but can be derived again: " << note << '\n';
  }
  std::cout << "Read " << report.subjects << " subjects and " << report.samples << " samples.\n";
  if (!report.damage.empty())
    return absl::DataLossError("the gallery is damaged; restore a backup");
  if (!report.derived_damage.empty()) {
    return absl::DataLossError("nothing is lost; `whorld rekey` makes a sound copy");
  }
  std::cout << "The gallery is sound.\n";
  return absl::OkStatus();
}

absl::Status Backups(const Settings& settings) {
  WHORL_RETURN_IF_ERROR(RequireBackupDir(settings));
  WHORL_ASSIGN_OR_RETURN(const std::vector<BackupInfo> backups, ListBackups(settings.backup_dir));
  std::cout << "ID\tTIME\tBYTES\n";
  for (const BackupInfo& backup : backups) {
    std::cout << backup.id << '\t' << TimeOf(backup) << '\t' << backup.size_bytes << '\n';
  }
  return absl::OkStatus();
}

absl::Status Restore(const Settings& settings) {
  WHORL_RETURN_IF_ERROR(RequireBackupDir(settings));
  WHORL_ASSIGN_OR_RETURN(const auto target, StoreOptions(settings.data_dir, settings.key_file));
  WHORL_ASSIGN_OR_RETURN(const BackupInfo backup,
                         RestoreBackup(settings.backup_dir, settings.backup_id, target));
  std::cout << "Restored backup " << backup.id << " of " << TimeOf(backup) << " to "
            << settings.data_dir << ".\nSubjects that were deleted since then are back.\n";
  return absl::OkStatus();
}

absl::Status Rekey(const Settings& settings) {
  WHORL_ASSIGN_OR_RETURN(const auto source, StoreOptions(settings.data_dir, settings.key_file));
  WHORL_ASSIGN_OR_RETURN(const auto target,
                         StoreOptions(settings.new_data_dir, settings.new_key_file));
  WHORL_RETURN_IF_ERROR(whorl::Rekey(source, target));
  std::cout << "Copied the gallery to " << settings.new_data_dir << ". " << settings.data_dir
            << " and its backups are as they were.\n";
  return absl::OkStatus();
}

}  // namespace whorl::commands
