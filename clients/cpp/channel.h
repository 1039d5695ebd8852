#ifndef WHORL_CLIENTS_CPP_CHANNEL_H_
#define WHORL_CLIENTS_CPP_CHANNEL_H_

#include <memory>

#include "absl/status/statusor.h"
#include "clients/cpp/client_options.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace whorl {

// A channel of its own to `options.address`, not yet connected. INVALID_ARGUMENT if the options are
// malformed, contradict each other or would expose the token.
absl::StatusOr<std::shared_ptr<grpc::Channel>> CreateChannel(const ClientOptions& options);

}  // namespace whorl

#endif  // WHORL_CLIENTS_CPP_CHANNEL_H_
