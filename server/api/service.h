#ifndef WHORL_SERVER_API_SERVICE_H_
#define WHORL_SERVER_API_SERVICE_H_

#include <google/protobuf/arena.h>

#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/time/clock.h"
#include "server/api/audit_log.h"
#include "server/api/callers.h"
#include "server/api/methods.h"
#include "server/api/metrics.h"
#include "storage/backups.h"

namespace whorl {

class Registry;

// Where a call comes from.
struct Origin {
  Credentials credentials = {};
  std::string address = {};
  std::string request_id = {};  // The header x-request-id.
};

// WhorlService without a socket: access, the handlers, metrics and the audit log. Thread-safe.
class Service {
 public:
  struct Options {
    std::optional<double> calls_per_second = std::nullopt;
    BackupPolicy backups = {};
    AuditLog* audit_log = nullptr;
  };

  class Call;

  explicit Service(Options options)
      : options_(std::move(options)), callers_(options_.calls_per_second) {}

  // Until this, every call is UNAVAILABLE. `registry` must outlive the calls.
  void Start(Registry& registry) { registry_ = &registry; }
  // Null before Start.
  Registry* registry() const { return registry_; }

  Callers& callers() { return callers_; }
  Metrics& metrics() { return metrics_; }
  bool audits() const { return options_.audit_log != nullptr; }

  // `method.lane`, unless that would keep the transport waiting for another machine.
  Lane LaneOf(const Method& method) const;

  // Takes a serialised request through every step of a Call on this thread.
  absl::StatusOr<std::string> Handle(const Method& method, std::string_view request,
                                     Origin origin = {});

 private:
  const Options options_;
  Callers callers_;
  Metrics metrics_;
  std::atomic<Registry*> registry_ = nullptr;
};

// One call's way through the service. Take the steps in order until one fails, then Finish. They
// are apart so that a transport can refuse a call before reading it, and choose its thread after.
class Service::Call {
 public:
  Call(Service& service, const Method& method, Origin origin);

  // Checks all that can be told without the request: the caller, its rate and its roles.
  absl::Status Admit();
  // Parses the request, and checks the roles that its content needs.
  absl::Status Read(std::string_view request);
  // Returns the serialised response. `should_stop` is asked from any thread.
  absl::StatusOr<std::string> Run(std::function<bool()> should_stop);
  // Counts and audits the call. The caller must not learn `outcome` before this.
  void Finish(const absl::Status& outcome);

  // Read may change it.
  Lane lane() const {
    return IsDeepSearch(*request_) ? Lane::kDeepSearch : service_.LaneOf(method_);
  }

 private:
  Service& service_;
  const Method& method_;
  Origin origin_;
  const absl::Time start_ = absl::Now();
  Caller caller_;
  std::map<int, v1::Refusal> refusals_;
  google::protobuf::Arena arena_;
  Message* const request_;
  Message* const response_;
};

}  // namespace whorl

#endif  // WHORL_SERVER_API_SERVICE_H_
