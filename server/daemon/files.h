#ifndef WHORL_SERVER_DAEMON_FILES_H_
#define WHORL_SERVER_DAEMON_FILES_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/api/callers.h"
#include "storage/store.h"

// The files that settings name. Every error names its file.

namespace whorl {

absl::StatusOr<std::string> ReadFile(const std::string& path);

// No `key_file` is no encryption.
absl::StatusOr<Store::Options> StoreOptions(const std::string& data_dir,
                                            const std::string& key_file);

// Keeps Callers in step with an access file.
class AccessFile {
 public:
  AccessFile(std::string path, Callers& callers) : path_(std::move(path)), callers_(callers) {}

  // Admits the file's callers. An error says why some or all of them are not admitted.
  absl::Status Load();
  // Loads the file once it has changed and then stayed the same between two calls, so that one
  // caught half-written shuts nobody out. Reports an error once.
  absl::Status Refresh();

 private:
  absl::Status Apply(absl::StatusOr<std::string> text);

  const std::string path_;
  Callers& callers_;
  absl::StatusOr<std::string> applied_;
  absl::StatusOr<std::string> last_seen_;
};

}  // namespace whorl

#endif  // WHORL_SERVER_DAEMON_FILES_H_
