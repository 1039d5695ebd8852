#ifndef WHORL_SERVER_DAEMON_GRPC_SETUP_H_
#define WHORL_SERVER_DAEMON_GRPC_SETUP_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/daemon/settings.h"

namespace grpc {
class Server;
class ServerBuilder;
class ServerCredentials;
}  // namespace grpc

// What whorld's gRPC servers have in common.

namespace whorl {

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const Settings& settings);

// The makings of a server with health checks, reflection and limits. `max_threads` are for
// synchronous calls. Building it sets `port`.
std::unique_ptr<grpc::ServerBuilder> Listen(const std::string& address,
                                            std::shared_ptr<grpc::ServerCredentials> credentials,
                                            int max_threads, int& port);

// `address` with the `port` that was chosen for it. UNAVAILABLE if that is 0.
absl::StatusOr<std::string> BoundAddress(const std::string& address, int port);

// Takes no new calls, gives the others a few seconds, and cancels the rest.
void ShutDown(grpc::Server& server);

// Answers health checks and nothing else, for probes that cannot speak TLS. The service "live" is
// always SERVING, and "" when it is told so.
class HealthServer {
 public:
  // One without an address does nothing.
  static absl::StatusOr<std::unique_ptr<HealthServer>> Start(const std::string& address);
  ~HealthServer();

  void SetServing(bool serving);

 private:
  HealthServer();

  std::unique_ptr<grpc::Server> server_;
};

}  // namespace whorl

#endif  // WHORL_SERVER_DAEMON_GRPC_SETUP_H_
