#ifndef WHORL_SERVER_DAEMON_COMMANDS_H_
#define WHORL_SERVER_DAEMON_COMMANDS_H_

#include "absl/status/status.h"
#include "server/daemon/settings.h"

namespace whorl::commands {

// These return after SIGTERM or SIGINT. Call them before any thread is started.
absl::Status Serve(const Settings& settings);      // The public API, alone or as a router.
absl::Status ServeNode(const Settings& settings);  // One shard of a cluster.

// These work on the files of a stopped server, and print what they did.
absl::Status Check(const Settings& settings);
absl::Status Backups(const Settings& settings);
absl::Status Restore(const Settings& settings);
absl::Status Rekey(const Settings& settings);

}  // namespace whorl::commands

#endif  // WHORL_SERVER_DAEMON_COMMANDS_H_
