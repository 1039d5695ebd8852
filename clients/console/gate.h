#ifndef WHORL_CLIENTS_CONSOLE_GATE_H_
#define WHORL_CLIENTS_CONSOLE_GATE_H_

#include <functional>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"

namespace whorl::console {

inline constexpr char kLoopback[] = "127.0.0.1";

// Decides who may act with the operator's credentials. Thread-safe.
//
// Every call carries a key, in a header: a cookie would also go to whoever listens on another
// port. The page gets the key for the ticket in a link. A link ends up in the browser's history
// and perhaps in its command line, which other users can read, so a ticket works once, and only for
// the user that this process belongs to.
class Gate {
 public:
  using LinkPrinter = std::function<void(const std::string& link)>;

  // `print` is given the first link now, and a new one whenever the last has been used.
  Gate(int port, LinkPrinter print);

  // Refuses a site that has pointed its own name at the loopback address.
  absl::Status CheckHost(const std::string& host) const;
  // Refuses a request that another site's page has made.
  absl::Status CheckOrigin(const std::string& origin) const;
  absl::Status CheckKey(const std::string& key) const;

  // The key, for a ticket that came on the connection from this address and port.
  absl::StatusOr<std::string> Redeem(const std::string& ticket, const std::string& peer_address,
                                     int peer_port);

 private:
  void IssueTicket() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const int port_;
  const std::string host_;
  const std::string key_;
  const LinkPrinter print_;
  absl::Mutex mutex_;
  std::string ticket_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace whorl::console

#endif  // WHORL_CLIENTS_CONSOLE_GATE_H_
