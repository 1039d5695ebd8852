#ifndef WHORL_SERVER_API_MESSAGES_H_
#define WHORL_SERVER_API_MESSAGES_H_

#include <google/protobuf/message.h>

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"

namespace whorl {

using google::protobuf::Message;

inline constexpr size_t kMaxRequestBytes = size_t{64} << 20;
// The entries of any one list in a request, and of all its lists together.
inline constexpr int kMaxListEntries = 10'000;
inline constexpr int kMaxRequestEntries = 2'000'000;

// `message` if it is a T, or null.
template <typename T>
const T* As(const Message& message) {
  return message.GetDescriptor() == T::descriptor() ? static_cast<const T*>(&message) : nullptr;
}

// INVALID_ARGUMENT if `bytes` are malformed or past the limits above. These are checked first,
// since two bytes of a request can take a hundred in memory. Unknown fields are dropped.
absl::Status ParseRequest(std::string_view bytes, Message& request);

}  // namespace whorl

#endif  // WHORL_SERVER_API_MESSAGES_H_
