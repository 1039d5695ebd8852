#ifndef WHORL_CLIENTS_CONSOLE_SITE_H_
#define WHORL_CLIENTS_CONSOLE_SITE_H_

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "clients/console/gate.h"

namespace whorl::console {

struct Reply {
  bool ok = false;
  std::string json;
};

// Answers POST /api/METHOD, on several threads at once.
using CallHandler = std::function<Reply(const std::string& method, const std::string& json)>;

// Serves the page on the loopback address, and hands `handler` the calls that pass the Gate. A
// `port` of 0 is any free one. Returns only with an error.
absl::Status ServeSite(int port, const Gate::LinkPrinter& print, const CallHandler& handler);

}  // namespace whorl::console

#endif  // WHORL_CLIENTS_CONSOLE_SITE_H_
