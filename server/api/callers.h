#ifndef WHORL_SERVER_API_CALLERS_H_
#define WHORL_SERVER_API_CALLERS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "server/api/rate_limiter.h"
#include "server/api/roles.h"

namespace whorl {

// What a call shows of who makes it.
struct Credentials {
  std::string authorization = {};  // The header of that name.
  // The names in a client certificate that TLS has verified.
  std::vector<std::string> certificate_names = {};
};

struct Caller {
  std::string name;
  Grants grants = {};
  std::optional<double> calls_per_second = std::nullopt;
};

// An access file, which has a line for each credential:
//   NAME sha256:HEX|cert:NAME [GALLERY:]ROLE,... [CALLS_PER_SECOND]
// A gallery's name, or * for all, holds for the roles that follow it. Those before any are for the
// default gallery.
struct AccessList {
  // A line that is wrong admits nobody, and the rest still count.
  static AccessList Parse(const std::string& text);

  absl::flat_hash_map<std::string, Caller> by_credential;
  // What is wrong with the first such line. It never quotes the line, which may hold a token.
  absl::Status error;
};

// Tells who is calling, and holds each caller to its rate. Thread-safe.
class Callers {
 public:
  // Until Admit is called, anyone has every role.
  explicit Callers(std::optional<double> default_calls_per_second = std::nullopt)
      : default_calls_per_second_(default_calls_per_second) {}

  // From now on, these callers only.
  void Admit(AccessList list);

  // UNAUTHENTICATED for a stranger. A token, if there is one, counts instead of a certificate.
  absl::StatusOr<Caller> Authenticate(const Credentials& credentials) const;

  // Counts a call. RESOURCE_EXHAUSTED if it is one too many.
  absl::Status Charge(const Caller& caller, absl::Time now);

 private:
  const std::optional<double> default_calls_per_second_;
  mutable absl::Mutex mutex_;
  std::optional<AccessList> list_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<std::string, RateLimiter> limiters_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace whorl

#endif  // WHORL_SERVER_API_CALLERS_H_
