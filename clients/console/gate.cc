#include "clients/console/gate.h"

#include <arpa/inet.h>
#include <openssl/crypto.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

namespace whorl::console {
namespace {

std::string NewSecret() {
  std::array<char, 24> bits{};
  if (getentropy(bits.data(), bits.size()) != 0) std::abort();
  return absl::WebSafeBase64Escape({bits.data(), bits.size()});
}

bool IsSecret(const std::string& given, const std::string& secret) {
  return given.size() == secret.size() &&
         CRYPTO_memcmp(given.data(), secret.data(), secret.size()) == 0;
}

// As /proc/net/tcp writes it.
std::string Endpoint(const char* address, int port) {
  return absl::StrFormat("%08X:%04X", inet_addr(address), port);
}

// Who has the open socket at `local` that is connected to `remote`.
std::optional<uid_t> OwnerOfSocket(const std::string& local, const std::string& remote) {
  enum Column { kLocal = 1, kRemote = 2, kState = 3, kUser = 7 };
  // A socket that is being closed may be listed as root's, whoever had it.
  constexpr char kEstablished[] = "01";
  std::ifstream table("/proc/net/tcp");
  for (std::string line; std::getline(table, line);) {
    const std::vector<absl::string_view> row = absl::StrSplit(line, ' ', absl::SkipEmpty());
    uid_t user = 0;
    if (row.size() > kUser && row[kLocal] == local && row[kRemote] == remote &&
        row[kState] == kEstablished && absl::SimpleAtoi(row[kUser], &user)) {
      return user;
    }
  }
  return std::nullopt;
}

}  // namespace

Gate::Gate(int port, LinkPrinter print)
    : port_(port),
      host_(absl::StrCat(kLoopback, ":", port)),
      key_(NewSecret()),
      print_(std::move(print)) {
  const absl::MutexLock lock(&mutex_);
  IssueTicket();
}

absl::Status Gate::CheckHost(const std::string& host) const {
  if (host == host_) return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat(
      "This console answers at ", host_, " only. Open the link that `whorl console` printed."));
}

absl::Status Gate::CheckOrigin(const std::string& origin) const {
  if (origin == "http://" + host_) return absl::OkStatus();
  return absl::PermissionDeniedError("This console takes calls from its own page only.");
}

absl::Status Gate::CheckKey(const std::string& key) const {
  if (IsSecret(key, key_)) return absl::OkStatus();
  return absl::UnauthenticatedError("This browser has not been let in yet.");
}

absl::StatusOr<std::string> Gate::Redeem(const std::string& ticket, const std::string& peer_address,
                                         int peer_port) {
  const absl::MutexLock lock(&mutex_);
  if (!IsSecret(ticket, ticket_)) {
    return absl::UnauthenticatedError("This link has been used, or is from an earlier run.");
  }
  const std::optional<uid_t> user =
      OwnerOfSocket(Endpoint(peer_address.c_str(), peer_port), Endpoint(kLoopback, port_));
  // Root could read the key from this process anyway.
  if (user != geteuid() && user != uid_t{0}) {
    return absl::PermissionDeniedError("This console belongs to another user of this machine.");
  }
  IssueTicket();
  return key_;
}

void Gate::IssueTicket() {
  ticket_ = NewSecret();
  // A browser sends the fragment to nobody.
  print_(absl::StrCat("http://", host_, "/#ticket=", ticket_));
}

}  // namespace whorl::console
