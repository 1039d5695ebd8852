#ifndef WHORL_SERVER_API_AUDIT_LOG_H_
#define WHORL_SERVER_API_AUDIT_LOG_H_

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/api/messages.h"
#include "server/api/rate_limiter.h"
#include "whorl/v1/subject.pb.h"

namespace whorl {

// Who did what to whom, as JSON lines; docs/security.md lists the fields. Thread-safe.
class AuditLog {
 public:
  struct Event {
    const std::string& method;
    const std::string& caller;  // Empty if it is not known.
    const std::string& peer;
    const std::string& request_id;  // Unless the request has one of its own.
    const Message& request;
    const Message& response;  // As far as the call got.
    const absl::Status& outcome;
    const std::map<int, v1::Refusal>& refusals;  // By entry, with what the caller was not told.
  };

  // Appends to `path`, which is created if it is missing.
  static absl::StatusOr<std::unique_ptr<AuditLog>> Open(std::filesystem::path path);
  ~AuditLog();

  // Writes a line for the call, or for each entry of a batch. Calls of unknown callers are only
  // counted past ten a second, so that a stranger cannot fill the disk. Fails only at the first of
  // a run of failures.
  absl::Status Record(const Event& event);

  // Starts a new file if the present one was moved or removed.
  absl::Status FollowRotation();

 private:
  explicit AuditLog(std::filesystem::path path) : path_(std::move(path)) {}

  absl::Status Append(std::string lines);
  absl::Status Note(absl::Status status) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::filesystem::path path_;
  absl::Mutex mutex_;
  int file_ ABSL_GUARDED_BY(mutex_) = -1;
  bool failing_ ABSL_GUARDED_BY(mutex_) = false;
  bool in_mid_line_ ABSL_GUARDED_BY(mutex_) = false;
  RateLimiter strangers_ ABSL_GUARDED_BY(mutex_);
  int strangers_omitted_ ABSL_GUARDED_BY(mutex_) = 0;
};

// `text` as a JSON string, in ASCII only.
std::string JsonString(const std::string& text);

}  // namespace whorl

#endif  // WHORL_SERVER_API_AUDIT_LOG_H_
