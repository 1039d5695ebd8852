#include "clients/cli/remote_command.h"

#include <google/protobuf/util/json_util.h>

#include <cstdlib>
#include <stdexcept>

#include "absl/strings/ascii.h"
#include "clients/cli/files.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

constexpr double kLongestWaitSeconds = 1e6;

// An empty file must not pass for no file: that would turn TLS off, or trust other authorities.
absl::Status ReadCredential(const std::optional<std::string>& path, std::string& content) {
  if (!path) return absl::OkStatus();
  WHORL_ASSIGN_OR_RETURN(content, ReadFile(*path));
  absl::StripAsciiWhitespace(&content);
  return content.empty() ? About(*path, absl::InvalidArgumentError("the file is empty"))
                         : absl::OkStatus();
}

}  // namespace

RemoteCommand::RemoteCommand(const ClientOptions& defaults)
    : address_(defaults.address),
      timeout_seconds_(absl::ToDoubleSeconds(defaults.timeout)),
      retry_seconds_(absl::ToDoubleSeconds(defaults.retry_window)) {}

Usage RemoteCommand::Describe() {
  Usage usage = DescribeOwn();
  usage.flags.push_back({"--json", &json_, "Print JSON, for scripts"});
  std::vector<Flag> connection = {
      {.names = "-s,--server",
       .target = &address_,
       .help = "The server's HOST:PORT",
       .environment = "WHORL_SERVER"},
      {.names = "--token-file",
       .target = &token_file_,
       .help = "A file with your token, which WHORL_TOKEN may hold instead",
       .environment = "WHORL_TOKEN_FILE"},
      {.names = "--ca-file",
       .target = &ca_file_,
       .help = "Trust these authorities (PEM) in place of the system's",
       .environment = "WHORL_CA_FILE"},
      {.names = "--cert-file",
       .target = &certificate_file_,
       .help = "Your certificate (PEM), for mutual TLS",
       .environment = "WHORL_CERT_FILE"},
      {.names = "--key-file",
       .target = &key_file_,
       .help = "That certificate's key (PEM)",
       .environment = "WHORL_CERT_KEY_FILE"},
      {"--tls", &tls_, "Use TLS on loopback too"},
      {"--insecure", &insecure_, "Do without TLS beyond loopback; never with a token"},
      {.names = "--timeout",
       .target = &timeout_seconds_,
       .help = "Seconds that a call may take",
       .range = {{0.001, kLongestWaitSeconds}}},
      {.names = "--retry",
       .target = &retry_seconds_,
       .help = "Seconds to keep trying a busy or restarting server",
       .range = {{0, kLongestWaitSeconds}}},
      {"--wait", &wait_, "Wait, up to the timeout, for the server to start and load"},
  };
  for (Flag& flag : connection) {
    flag.heading = "Connection";
    usage.flags.push_back(std::move(flag));
  }
  return usage;
}

absl::StatusOr<ClientOptions> RemoteCommand::ReadOptions() const {
  if (tls_ && insecure_) return absl::InvalidArgumentError("--tls excludes --insecure");
  ClientOptions options = {.address = address_,
                           .timeout = absl::Seconds(timeout_seconds_),
                           .retry_window = absl::Seconds(
                               wait_ ? std::max(retry_seconds_, timeout_seconds_) : retry_seconds_),
                           .wait_for_server = wait_};
  if (tls_) options.transport = Transport::kTls;
  if (insecure_) options.transport = Transport::kPlaintext;
  // No flag takes the token itself, since other users can read a command line.
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread changes the environment.
  if (const char* token = std::getenv("WHORL_TOKEN")) {
    options.token = std::string(absl::StripAsciiWhitespace(token));
  }
  WHORL_RETURN_IF_ERROR(ReadCredential(token_file_, options.token));
  WHORL_RETURN_IF_ERROR(ReadCredential(ca_file_, options.ca_pem));
  WHORL_RETURN_IF_ERROR(ReadCredential(certificate_file_, options.certificate_pem));
  WHORL_RETURN_IF_ERROR(ReadCredential(key_file_, options.key_pem));
  return options;
}

absl::StatusOr<Exit> RemoteCommand::Run() {
  WHORL_RETURN_IF_ERROR(CheckFlags());
  WHORL_ASSIGN_OR_RETURN(const ClientOptions options, ReadOptions());
  WHORL_ASSIGN_OR_RETURN(const Client client, Client::Connect(options));
  return RunWith(client);
}

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  if (!status.ok()) throw std::runtime_error(status.ToString());
  return json;
}

}  // namespace whorl::cli
