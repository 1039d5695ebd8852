#ifndef WHORL_SERVER_API_METHODS_H_
#define WHORL_SERVER_API_METHODS_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "server/api/messages.h"
#include "server/api/scheduler.h"

namespace whorl {
namespace handlers {
struct Context;
}  // namespace handlers

// One RPC of WhorlService.
struct Method {
  int index = 0;
  std::string name;
  // Empty messages of its two types.
  const Message* request = nullptr;
  const Message* response = nullptr;
  Lane lane = Lane::kInteractive;
  std::function<absl::Status(const handlers::Context&, const Message&, Message&)> handle;
};

// In the order of the service's declaration.
const std::vector<Method>& Methods();
// Null if `request` is no RPC's.
const Method* MethodFor(const Message& request);

// Whether `request` is a search that is much dearer than its kind.
bool IsDeepSearch(const Message& request);

}  // namespace whorl

#endif  // WHORL_SERVER_API_METHODS_H_
