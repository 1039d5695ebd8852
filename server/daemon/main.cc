#include <sys/stat.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "absl/synchronization/mutex.h"
#include "server/daemon/commands.h"
#include "server/daemon/logging.h"
#include "server/daemon/settings.h"

namespace whorl {
namespace {

using Command = Settings::Command;

constexpr int kUsageError = 2;

absl::Status Run(const Settings& settings) {
  switch (settings.command) {
    case Command::kServe:
      return settings.shard ? commands::ServeNode(settings) : commands::Serve(settings);
    case Command::kCheck:
      return commands::Check(settings);
    case Command::kBackups:
      return commands::Backups(settings);
    case Command::kRestore:
      return commands::Restore(settings);
    case Command::kRekey:
      return commands::Rekey(settings);
    case Command::kNone:
      break;
  }
  return absl::OkStatus();
}

int Main(int argc, const char* const* argv) {
  umask(S_IRWXG | S_IRWXO);
  // A closed pipe or a limit on file size is then an error that can be reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Debian builds Abseil with this on, and it takes a global lock for every other.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);

  const absl::StatusOr<Settings> settings = ReadSettings(argc, argv);
  if (!settings.ok()) {
    std::cerr << "whorld: " << settings.status().message() << " (see whorld --help)\n";
    return kUsageError;
  }
  StartLogging(*settings);
  const absl::Status status = Run(*settings);
  if (status.ok()) return EXIT_SUCCESS;
  if (settings->command == Command::kServe) {
    LogError(std::string(status.message()));
  } else {
    std::cerr << "whorld: " << status.message() << '\n';
  }
  return EXIT_FAILURE;
}

}  // namespace
}  // namespace whorl

int main(int argc, char** argv) { return whorl::Main(argc, argv); }
