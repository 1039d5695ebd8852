#ifndef WHORL_SERVER_DAEMON_GRPC_SERVER_H_
#define WHORL_SERVER_DAEMON_GRPC_SERVER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/api/scheduler.h"
#include "server/api/service.h"
#include "server/daemon/settings.h"

namespace whorl {

// Carries a Service over gRPC, with health checks and reflection. Its own threads only move bytes
// and turn calls away, so they answer promptly however busy the scheduler is.
class GrpcServer {
 public:
  // `settings` have passed CheckExposure. Health is NOT_SERVING at first.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(const Settings& settings,
                                                           Service& service, Scheduler& scheduler);
  // Takes no new calls, gives the others a few seconds, cancels the rest and waits for them.
  ~GrpcServer();

  // With the port that was chosen, if 0 was asked for.
  const std::string& address() const { return address_; }
  void ReportHealthy();

 private:
  class Transport;

  GrpcServer();

  std::unique_ptr<Transport> transport_;
  std::string address_;
};

}  // namespace whorl

#endif  // WHORL_SERVER_DAEMON_GRPC_SERVER_H_
