#include "server/daemon/exposure.h"

#include <arpa/inet.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <cstdint>
#include <memory>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/status_macros.h"
#include "server/daemon/files.h"

namespace whorl {
namespace {

bool IsSocketPath(const std::string& address) { return address.starts_with("unix:"); }

absl::Status CheckAddress(const std::string& flag, const std::string& address) {
  if (IsSocketPath(address)) return absl::OkStatus();
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  // gRPC would take an IPv6 address without brackets for a host without a port.
  if (colon != std::string::npos && colon > 0 &&
      (address.find(':') == colon || address[colon - 1] == ']') &&
      absl::SimpleAtoi(address.substr(colon + 1), &port) && port <= UINT16_MAX) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(flag + " takes HOST:PORT, [IPV6]:PORT or unix:PATH");
}

// gRPC would start with unusable files, and then fail every handshake.
absl::Status CheckTlsFiles(const std::string& certificate, const std::string& key,
                           const std::string& ca) {
  const auto refuse = [](const std::string& path, const char* cause) {
    const absl::Status unreadable = ReadFile(path).status();
    return unreadable.ok() ? absl::InvalidArgumentError(path + cause) : unreadable;
  };
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> owner(SSL_CTX_new(TLS_server_method()),
                                                                SSL_CTX_free);
  SSL_CTX* const tls = owner.get();
  SSL_CTX_set_default_passwd_cb(tls, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(tls, certificate.c_str()) != 1) {
    return refuse(certificate, " holds no usable PEM certificate");
  }
  if (SSL_CTX_use_PrivateKey_file(tls, key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(tls) != 1) {
    return refuse(key, " is not the certificate's key, as PEM without a passphrase");
  }
  if (!ca.empty() && SSL_CTX_load_verify_file(tls, ca.c_str()) != 1) {
    return refuse(ca, " holds no PEM certificate");
  }
  return absl::OkStatus();
}

// Probes go to the nodes, and whoever poses as one chooses the matches.
absl::Status CheckRoutes(const Settings& settings) {
  const bool has_tls = !settings.route_ca.empty();
  if (has_tls == settings.route_cert.empty() || has_tls == settings.route_key.empty()) {
    return absl::InvalidArgumentError(
        "TLS to the nodes needs --route-ca, --route-cert and --route-key");
  }
  if (has_tls) return CheckTlsFiles(settings.route_cert, settings.route_key, settings.route_ca);
  for (const std::string& shard : settings.route_to) {
    const std::vector<std::string> replicas = absl::StrSplit(shard, ',', absl::SkipEmpty());
    if (settings.insecure || std::ranges::all_of(replicas, IsLocalAddress)) continue;
    return absl::InvalidArgumentError(
        "nodes beyond loopback need TLS (--route-ca, --route-cert and --route-key), or --insecure");
  }
  return absl::OkStatus();
}

}  // namespace

bool IsLocalAddress(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  in_addr ipv4{};
  return IsSocketPath(address) || host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &ipv4) == 1 &&
          ntohl(ipv4.s_addr) >> 24 == IN_LOOPBACKNET);
}

absl::Status CheckExposure(const Settings& settings) {
  WHORL_RETURN_IF_ERROR(CheckAddress("--listen", settings.listen));
  if (!settings.health_listen.empty())
    WHORL_RETURN_IF_ERROR(CheckAddress("--health-listen", settings.health_listen));
  WHORL_RETURN_IF_ERROR(CheckRoutes(settings));
  const bool has_tls = !settings.tls_cert.empty();
  const bool checks_certificates = !settings.tls_client_ca.empty();
  if (has_tls == settings.tls_key.empty() || (checks_certificates && !has_tls)) {
    return absl::InvalidArgumentError("TLS needs both --tls-cert and --tls-key");
  }
  if (has_tls)
    WHORL_RETURN_IF_ERROR(
        CheckTlsFiles(settings.tls_cert, settings.tls_key, settings.tls_client_ca));
  if (IsLocalAddress(settings.listen) || settings.insecure ||
      (has_tls && (checks_certificates || !settings.access_file.empty()))) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      "listening beyond loopback needs TLS (--tls-cert and --tls-key) and credentials "
      "(--access-file or --tls-client-ca), or --insecure");
}

}  // namespace whorl
