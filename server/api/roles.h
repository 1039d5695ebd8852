#ifndef WHORL_SERVER_API_ROLES_H_
#define WHORL_SERVER_API_ROLES_H_

#include <google/protobuf/message.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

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
inline constexpr Roles kAdjudicate = 1 << 6;  // Overrules the duplicate check.
inline constexpr Roles kAdmin = 1 << 7;
inline constexpr Roles kAll = (1 << 8) - 1;
}  // namespace role

// A role's name or "all", in either case. INVALID_ARGUMENT, listing the names, for another.
absl::StatusOr<Roles> RoleNamed(absl::string_view name);
std::vector<std::string> NamesOf(Roles roles);

// A caller's roles, gallery by gallery.
struct Grants {
  Roles In(const std::string& gallery) const;
  // Those held in at least one gallery.
  Roles Anywhere() const;

  Roles everywhere = role::kNone;
  std::map<std::string, Roles> by_gallery = {};
};

// What a request needs of its caller.
struct Needs {
  Roles anywhere = role::kNone;
  std::map<std::string, Roles> by_gallery = {};
};

// None if the type of `request` has no rule.
std::optional<Needs> RolesNeeded(const google::protobuf::Message& request);

// PERMISSION_DENIED, naming what is missing, unless a rule lets `held` make `request`. Whether the
// gallery exists plays no part.
absl::Status Authorize(const Grants& held, const google::protobuf::Message& request);
// The same for the least that any request of the type of `empty` needs, in whichever gallery, so
// that a call can be refused before it is read.
absl::Status AuthorizeUnread(const Grants& held, const google::protobuf::Message& empty);

// Scores of non-matches let a caller climb towards a forged finger, and tell who is enrolled.
constexpr bool MaySeeNonMatches(Roles held) { return (held & role::kCandidates) != 0; }
// A refusal that names who has a finger is a search.
constexpr bool MaySeeDuplicates(Roles held) { return (held & role::kSearch) != 0; }
// The attributes and marks in the reply to a write need not be the writer's own.
constexpr bool MaySeeRecords(Roles held) { return (held & role::kRead) != 0; }
constexpr bool MaySeeGallery(Roles held) { return held != role::kNone; }
// Whoever exports must know if that leaves galleries out.
constexpr bool MayKnowOfOtherGalleries(Roles held) { return (held & role::kAdmin) != 0; }

}  // namespace whorl

#endif  // WHORL_SERVER_API_ROLES_H_
