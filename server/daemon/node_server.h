#ifndef WHORL_SERVER_DAEMON_NODE_SERVER_H_
#define WHORL_SERVER_DAEMON_NODE_SERVER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/api/metrics.h"
#include "server/api/scheduler.h"
#include "server/cluster/follower.h"
#include "server/daemon/settings.h"

namespace grpc {
class Server;
}  // namespace grpc

namespace whorl {

// Answers routers over gRPC, with health checks.
class NodeServer {
 public:
  // `settings` have passed CheckExposure. Health is NOT_SERVING at first.
  static absl::StatusOr<std::unique_ptr<NodeServer>> Start(const Settings& settings,
                                                           Scheduler& scheduler, Metrics& metrics);
  ~NodeServer();

  // With the port that was chosen, if 0 was asked for.
  const std::string& address() const { return address_; }

  // Until this, every call is UNAVAILABLE. Both must outlive the calls.
  void Serve(const LocalRegistry& registry, Follower& follower);
  void SetServing(bool serving);
  // Takes no new calls, gives the others a few seconds, cancels the rest and waits for them.
  void Stop();

 private:
  class Handlers;

  NodeServer(Scheduler& scheduler, Metrics& metrics);

  const std::unique_ptr<Handlers> handlers_;
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
};

}  // namespace whorl

#endif  // WHORL_SERVER_DAEMON_NODE_SERVER_H_
