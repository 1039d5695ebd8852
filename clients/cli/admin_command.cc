#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "clients/cli/remote_command.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

// For calls whose time grows with the gallery.
ClientOptions Patient() { return {.timeout = absl::Hours(1)}; }

std::string Megabytes(uint64_t bytes) { return absl::StrFormat("%.1f MB", bytes / 1e6); }

class StatsCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {.name = "stats",
            .summary = "Show the size of the gallery",
            .examples = {"whorl stats", "whorl stats --wait --json | jq -r .subject_count"}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    WHORL_ASSIGN_OR_RETURN(const v1::GetStatsResponse stats, client.GetStats());
    if (json()) {
      std::cout << ToJson(stats) << '\n';
      return Exit::kSuccess;
    }
    Table table;
    table.AddRow({"Subjects", absl::StrCat(stats.subject_count())});
    table.AddRow({"Prints", absl::StrCat(stats.print_count())});
    table.AddRow({"Sweeps", absl::StrCat(stats.sweep_count())});
    if (stats.stale_subject_count() > 0) {
      table.AddRow({"Still to re-extract", Count(stats.stale_subject_count(), "subject")});
    }
    table.AddRow({"Index", stats.index()});
    table.AddRow({"Index memory", Megabytes(stats.index_memory_bytes())});
    table.AddRow({"Sweep matcher", stats.sweep_matcher()});
    table.AddRow({"Server version", stats.version()});
    table.Print();
    return Exit::kSuccess;
  }
};

class BackupCommand : public RemoteCommand {
 public:
  BackupCommand() : RemoteCommand(Patient()) {}

 private:
  Usage DescribeOwn() override {
    return {.name = "backup",
            .summary = "Have the server add an incremental backup to its --backup-dir",
            .details = "The server goes on serving. `whorld restore` brings a backup back.",
            .examples = {"whorl backup"}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    WHORL_ASSIGN_OR_RETURN(const v1::BackupResponse backup, client.Backup());
    std::cout << (json() ? ToJson(backup)
                         : absl::StrCat("Backup ", backup.backup_id(), " holds ",
                                        Megabytes(backup.size_bytes()), "."))
              << '\n';
    return Exit::kSuccess;
  }
};

class PurgeCommand : public RemoteCommand {
 public:
  PurgeCommand() : RemoteCommand(Patient()) {}

 private:
  Usage DescribeOwn() override {
    return {.name = "purge",
            .summary = "Erase all that was deleted or replaced from the server's files now",
            .details =
                "The server also does this by itself. Backups and the audit log are not touched.",
            .examples = {"whorl subjects delete alice && whorl purge"}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    WHORL_ASSIGN_OR_RETURN(const v1::PurgeResponse purge, client.Purge());
    std::cout << (json() ? ToJson(purge)
                         : "Purged " + Count(purge.purged_count(), "old record") + ".")
              << '\n';
    return Exit::kSuccess;
  }
};

const Registration<StatsCommand> stats_registration;
const Registration<BackupCommand> backup_registration;
const Registration<PurgeCommand> purge_registration;

}  // namespace
}  // namespace whorl::cli
