#include <iostream>
#include <string>

#include "clients/cli/remote_command.h"
#include "clients/console/calls.h"
#include "clients/console/site.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

class ConsoleCommand : public RemoteCommand {
 public:
  // A person would sooner hear that the server is away than wait for it.
  ConsoleCommand() : RemoteCommand({.retry_window = absl::Seconds(2)}) {}

 private:
  Usage DescribeOwn() override {
    return {.name = "console",
            .summary = "Enrol, search and browse in a web page on this machine",
            .details =
                "Open the link that it prints. The page acts with your credentials, until you\n"
                "press Ctrl-C. A link works once, and only for your user of this machine.",
            .examples = {"whorl console",
                         "whorl console --server whorl.example.org:50051 --token-file token"},
            .flags = {{.names = "--port",
                       .target = &port_,
                       .help = "Listen on this port of 127.0.0.1, in place of any free one",
                       .range = {{1024, 65535}}},
                      {"--gallery", &gallery_, "The gallery to show first"}}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    // Bad credentials are best reported where they were given.
    WHORL_RETURN_IF_ERROR(client.GetStats().status());
    console::Connection connection;
    connection.set_address(address());
    connection.set_gallery(gallery_);
    return console::ServeSite(
        port_, [this](const std::string& link) { PrintLink(link); },
        [&](const std::string& method, const std::string& json) {
          return console::Answer(client, connection, method, json);
        });
  }

  void PrintLink(const std::string& link) {
    std::cerr << (has_printed_ ? "That link is now used. For another browser:\n"
                               : "Open this link, and press Ctrl-C here when you are done:\n");
    std::cout << (json() ? R"({"link":")" + link + R"("})" : link) << '\n' << std::flush;
    has_printed_ = true;
  }

  int port_ = 0;
  std::string gallery_;
  bool has_printed_ = false;
};

const Registration<ConsoleCommand> registration;

}  // namespace
}  // namespace whorl::cli
