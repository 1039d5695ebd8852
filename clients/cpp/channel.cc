#include "clients/cpp/channel.h"

#include <arpa/inet.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"

namespace whorl {
namespace {

struct Target {
  std::string uri;
  // Names this machine by number or as a socket's path, so that no resolver has a say.
  std::string loopback_uri;
};

absl::StatusOr<Target> ParseAddress(const std::string& address) {
  if (address.starts_with("unix:")) return Target{address, address};

  const size_t colon = address.rfind(':');
  const std::string host = address.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  int port = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(address.substr(colon + 1), &port) ||
      port < 1 || port > 65535 || host.empty() ||
      host.find_first_of(bracketed ? "/" : "/:") != std::string::npos) {
    return absl::InvalidArgumentError(
        absl::StrCat("the server's address is '", address, "', where HOST:PORT is expected"));
  }

  in_addr ipv4{};
  if (inet_pton(AF_INET, host.c_str(), &ipv4) == 1) {
    const std::string uri = absl::StrCat("ipv4:", host, ":", port);
    return Target{uri, ntohl(ipv4.s_addr) >> 24 == IN_LOOPBACKNET ? uri : ""};
  }
  if (bracketed) {
    const std::string uri = absl::StrCat("ipv6:", host, ":", port);
    return Target{uri, host == "[::1]" ? uri : ""};
  }
  return Target{
      absl::StrCat("dns:///", host, ":", port),
      absl::EqualsIgnoreCase(host, "localhost") ? absl::StrCat("ipv4:127.0.0.1:", port) : ""};
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> CreateChannel(const ClientOptions& options) {
  WHORL_ASSIGN_OR_RETURN(const Target target, ParseAddress(options.address));
  const bool loopback = !target.loopback_uri.empty();
  const bool has_certificates = !options.ca_pem.empty() || !options.certificate_pem.empty();
  const bool tls = options.transport == Transport::kAutomatic
                       ? has_certificates || !loopback
                       : options.transport == Transport::kTls;

  if (options.certificate_pem.empty() != options.key_pem.empty()) {
    return absl::InvalidArgumentError("a client certificate and its key go together");
  }
  if (!tls && has_certificates) {
    return absl::InvalidArgumentError("certificates are of no use without TLS");
  }
  if (!tls && !loopback && !options.token.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("a token is never sent without TLS beyond loopback, as to ", options.address));
  }
  if (!std::ranges::all_of(options.token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("the token has a space or a character that is not ASCII");
  }

  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(1 << 30);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // By default gRPC waits from 1 s to 2 minutes before it tries a restarted server.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // A proxy from the environment would take loopback traffic off this machine.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, loopback ? 0 : 1);
  if (!tls) {
    return grpc::CreateCustomChannel(loopback ? target.loopback_uri : target.uri,
                                     grpc::InsecureChannelCredentials(), arguments);
  }
  return grpc::CreateCustomChannel(
      target.uri,
      grpc::SslCredentials({.pem_root_certs = options.ca_pem,
                            .pem_private_key = options.key_pem,
                            .pem_cert_chain = options.certificate_pem}),
      arguments);
}

}  // namespace whorl
