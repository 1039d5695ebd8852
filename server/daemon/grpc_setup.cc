#include "server/daemon/grpc_setup.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/security/tls_certificate_provider.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "server/api/messages.h"
#include "server/daemon/logging.h"

namespace whorl {
namespace {

constexpr absl::Duration kShutdownGrace = absl::Seconds(5);
// Beyond this much in half-received requests and the like, gRPC drops calls and connections.
constexpr size_t kTransportBytes = size_t{512} << 20;
constexpr int kCallsPerConnection = 1024;
constexpr int kHealthThreads = 4;
constexpr int kMaxHealthRequestBytes = 1024;

}  // namespace

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const Settings& settings) {
  namespace tls = grpc::experimental;
  if (settings.tls_cert.empty()) return grpc::InsecureServerCredentials();
  tls::TlsServerCredentialsOptions options(std::make_shared<tls::FileWatcherCertificateProvider>(
      settings.tls_key, settings.tls_cert, settings.tls_client_ca, /*refresh_interval_sec=*/1));
  options.watch_identity_key_cert_pairs();
  if (!settings.tls_client_ca.empty()) {
    options.watch_root_certs();
    // With an access file a token will do instead.
    options.set_cert_request_type(settings.access_file.empty()
                                      ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                                      : GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return tls::TlsServerCredentials(options);
}

std::unique_ptr<grpc::ServerBuilder> Listen(const std::string& address,
                                            std::shared_ptr<grpc::ServerCredentials> credentials,
                                            int max_threads, int& port) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  auto builder = std::make_unique<grpc::ServerBuilder>();
  builder->AddListeningPort(address, std::move(credentials), &port)
      .SetMaxReceiveMessageSize(kMaxRequestBytes)
      .SetResourceQuota(grpc::ResourceQuota().Resize(kTransportBytes).SetMaxThreads(max_threads))
      // This gRPC inflates a message before it checks its size.
      .SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false)
      .SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder->AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kCallsPerConnection);
  // Otherwise a second daemon would share the port, and get half of the calls.
  builder->AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  return builder;
}

absl::StatusOr<std::string> BoundAddress(const std::string& address, int port) {
  if (port == 0) {
    return absl::UnavailableError("cannot listen on " + address +
                                  ": it is in use, or is not an address of this machine");
  }
  if (address.starts_with("unix:")) return address;
  return absl::StrCat(address.substr(0, address.rfind(':') + 1), port);
}

void ShutDown(grpc::Server& server) {
  server.GetHealthCheckService()->Shutdown();
  server.Shutdown(absl::ToChronoTime(absl::Now() + kShutdownGrace));
}

absl::StatusOr<std::unique_ptr<HealthServer>> HealthServer::Start(const std::string& address) {
  std::unique_ptr<HealthServer> health(new HealthServer);
  if (address.empty()) return health;
  int port = 0;
  const auto builder = Listen(address, grpc::InsecureServerCredentials(), kHealthThreads, port);
  health->server_ = builder->SetMaxReceiveMessageSize(kMaxHealthRequestBytes).BuildAndStart();
  WHORL_ASSIGN_OR_RETURN(const std::string bound,
                         BoundAddress(address, health->server_ ? port : 0));
  health->SetServing(false);
  health->server_->GetHealthCheckService()->SetServingStatus("live", true);
  LogInfo("health checks on " + bound);
  return health;
}

HealthServer::HealthServer() = default;

HealthServer::~HealthServer() {
  if (server_ != nullptr) server_->Shutdown(absl::ToChronoTime(absl::Now()));
}

void HealthServer::SetServing(bool serving) {
  if (server_ != nullptr) server_->GetHealthCheckService()->SetServingStatus("", serving);
}

}  // namespace whorl
