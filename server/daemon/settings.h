#ifndef WHORL_SERVER_DAEMON_SETTINGS_H_
#define WHORL_SERVER_DAEMON_SETTINGS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/index/index_options.h"

namespace whorl {

// All that whorld was told; `whorld --help` describes each. An empty path is none.
struct Settings {
  enum class Command { kServe, kCheck, kBackups, kRestore, kRekey, kNone };

  Command command = Command::kServe;

  std::string data_dir;
  std::string key_file;
  std::string backup_dir;
  uint32_t backups_kept = 60;
  absl::Duration purge_within = absl::Hours(1);
  bool discard_images = false;
  bool no_reextract = false;

  std::string listen = "127.0.0.1:50051";
  std::string metrics_listen;
  std::string health_listen;
  size_t max_queue = 256;

  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::string access_file;
  std::optional<double> rate_limit;
  bool insecure = false;

  std::string audit_log;
  std::string log_format = "text";
  std::string log_level = "info";

  IndexOptions index;
  std::string codebook_file;
  std::string sweep_matcher;

  struct Shard {
    int index;
    int count;
  };
  std::string database;
  std::optional<Shard> shard;         // Makes this a node.
  std::vector<std::string> route_to;  // Makes this a router.
  std::string route_ca;
  std::string route_cert;
  std::string route_key;
  absl::Duration attempt_timeout = absl::Seconds(10);
  absl::Duration log_kept = absl::Hours(24);

  std::optional<uint32_t> backup_id;  // For kRestore.
  std::string new_data_dir;           // For kRekey.
  std::string new_key_file;
};

// Flags come first, then the environment, then the configuration file. After --help or --version,
// which this prints, the command is kNone.
absl::StatusOr<Settings> ReadSettings(int argc, const char* const* argv);

}  // namespace whorl

#endif  // WHORL_SERVER_DAEMON_SETTINGS_H_
