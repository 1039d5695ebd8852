#ifndef WHORL_CLIENTS_CPP_CLIENT_OPTIONS_H_
#define WHORL_CLIENTS_CPP_CLIENT_OPTIONS_H_

#include <string>

#include "absl/time/time.h"

namespace whorl {

enum class Transport {
  // TLS, but for a loopback address when no certificate is set.
  kAutomatic,
  kTls,
  // No TLS. Beyond loopback, anyone on the path can read and alter the calls.
  kPlaintext,
};

struct ClientOptions {
  // HOST:PORT, [IPV6]:PORT or unix:PATH.
  std::string address = "127.0.0.1:50051";
  Transport transport = Transport::kAutomatic;

  // Who may vouch for the server. Empty trusts the system's authorities.
  std::string ca_pem = {};
  // The caller's own certificate chain and key, for mutual TLS.
  std::string certificate_pem = {};
  std::string key_pem = {};
  // A bearer token. It is never sent in clear beyond loopback.
  std::string token = {};

  // How long one attempt at a call, or at connecting, may take.
  absl::Duration timeout = absl::Seconds(60);
  // How long to go on trying a call while the server is busy, restarting or loading. Zero tries
  // once.
  absl::Duration retry_window = absl::Seconds(10);
  // Whether Connect waits, up to `timeout`, for a server that is not listening yet.
  bool wait_for_server = false;
};

}  // namespace whorl

#endif  // WHORL_CLIENTS_CPP_CLIENT_OPTIONS_H_
