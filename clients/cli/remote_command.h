#ifndef WHORL_CLIENTS_CLI_REMOTE_COMMAND_H_
#define WHORL_CLIENTS_CLI_REMOTE_COMMAND_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "clients/cli/command.h"
#include "clients/cpp/client.h"

namespace whorl::cli {

// A command that calls a server. It has the flags of the connection, and --json, besides its own.
class RemoteCommand : public Command {
 public:
  Usage Describe() final;
  absl::StatusOr<Exit> Run() final;

 protected:
  // `defaults` are those of the connection's flags.
  explicit RemoteCommand(const ClientOptions& defaults = {});

  virtual Usage DescribeOwn() = 0;
  // Called before connecting, so that a mistake is named even if the server is down.
  virtual absl::Status CheckFlags() const { return absl::OkStatus(); }
  virtual absl::StatusOr<Exit> RunWith(const Client& client) = 0;

  // Whether the results are for a script.
  bool json() const { return json_; }
  const std::string& address() const { return address_; }

 private:
  absl::StatusOr<ClientOptions> ReadOptions() const;

  std::string address_;
  bool tls_ = false;
  bool insecure_ = false;
  std::optional<std::string> ca_file_;
  std::optional<std::string> certificate_file_;
  std::optional<std::string> key_file_;
  std::optional<std::string> token_file_;
  double timeout_seconds_;
  double retry_seconds_;
  bool wait_ = false;
  bool json_ = false;
};

// Protobuf's JSON form of `message` on one line, with the fields named as in the API.
std::string ToJson(const google::protobuf::Message& message);

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_REMOTE_COMMAND_H_
