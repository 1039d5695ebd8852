#ifndef WHORL_SERVER_API_ROLES_H_
#define WHORL_SERVER_API_ROLES_H_

#include <google/protobuf/message.h>

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

// Who may do what. This is the only place that decides it.

namespace whorl {

// A set of the bits in `role`.
using Roles = uint8_t;

namespace role {
inline constexpr Roles kNone = 0;
inline constexpr Roles kSearch = 1 << 0;
inline constexpr Roles kCandidates = 1 << 1;  // Sees the scores of non-matches.
inline constexpr Roles kExhaustive = 1 << 2;
inline constexpr Roles kEnroll = 1 << 3;
inline constexpr Roles kChange = 1 << 4;
inline constexpr Roles kRead = 1 << 5;
inline constexpr Roles kAdmin = 1 << 6;
inline constexpr Roles kAll = (1 << 7) - 1;
}  // namespace role

// A role's name or "all", in either case. INVALID_ARGUMENT, listing the names, for another.
absl::StatusOr<Roles> RoleNamed(absl::string_view name);

// What a caller needs to make `request`; none if its type has no rule. An empty request needs the
// least, so a call can be refused before it is read.
std::optional<Roles> RolesNeeded(const google::protobuf::Message& request);

// PERMISSION_DENIED, naming what is missing, unless a rule lets `held` make `request`.
absl::Status Authorize(Roles held, const google::protobuf::Message& request);

// Scores of non-matches let a caller climb towards a forged finger, and tell who is enrolled.
constexpr bool MaySeeNonMatches(Roles held) { return (held & role::kCandidates) != 0; }

}  // namespace whorl

#endif  // WHORL_SERVER_API_ROLES_H_
