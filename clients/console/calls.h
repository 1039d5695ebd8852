#ifndef WHORL_CLIENTS_CONSOLE_CALLS_H_
#define WHORL_CLIENTS_CONSOLE_CALLS_H_

#include <string>

#include "clients/console/console.pb.h"
#include "clients/console/site.h"
#include "clients/cpp/client.h"

namespace whorl::console {

// Answers one of the page's calls, in Protobuf's JSON form. A failure is a whorl.v1.Error. Only the
// calls that the page makes are known. Thread-safe.
Reply Answer(const Client& client, const Connection& connection, const std::string& method,
             const std::string& json);

}  // namespace whorl::console

#endif  // WHORL_CLIENTS_CONSOLE_CALLS_H_
