#include "server/api/roles.h"

#include <array>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/search/search_options.h"
#include "server/api/messages.h"
#include "whorl/v1/service.pb.h"

namespace whorl {
namespace {

// In the order of their bits.
constexpr std::array<const char*, 7> kRoleNames = {"search", "candidates", "exhaustive", "enroll",
                                                   "change", "read",       "admin"};

// Beyond this a search costs more like an exhaustive one.
constexpr float kMaxOrdinaryEffort = 10;

constexpr Roles If(bool condition, Roles roles) { return condition ? roles : role::kNone; }

// Adding one's own finger to another's record takes it over, just as replacing does.
Roles Needs(const v1::EnrollRequest& request) {
  return role::kEnroll | If(request.mode() != v1::ENROLL_MODE_UNSPECIFIED, role::kChange);
}

// A lax enough rate makes a match of anyone, and so shows every score.
Roles NeedsToVerifyAt(double rate) {
  return role::kSearch | If(rate > kDefaultFalseMatchRate, role::kCandidates);
}

}  // namespace

absl::StatusOr<Roles> RoleNamed(absl::string_view name) {
  if (absl::EqualsIgnoreCase(name, "all")) return role::kAll;
  if (absl::EqualsIgnoreCase(name, "enrol")) return role::kEnroll;
  for (size_t bit = 0; bit < kRoleNames.size(); ++bit) {
    if (absl::EqualsIgnoreCase(name, kRoleNames[bit])) return Roles(1 << bit);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the roles are ", absl::StrJoin(kRoleNames, ", "), " and all"));
}

std::optional<Roles> RolesNeeded(const Message& request) {
  if (As<v1::GetStatsRequest>(request)) return role::kNone;
  if (const auto* search = As<v1::IdentifyRequest>(request)) {
    return role::kSearch |
           If(search->exhaustive() || search->effort() > kMaxOrdinaryEffort, role::kExhaustive) |
           If(search->false_alarm_rate() > kDefaultFalseAlarmRate, role::kCandidates);
  }
  if (const auto* claim = As<v1::VerifyRequest>(request)) {
    return NeedsToVerifyAt(claim->false_match_rate());
  }
  if (const auto* claim = As<v1::SweepVerifyRequest>(request)) {
    return NeedsToVerifyAt(claim->false_match_rate());
  }
  if (const auto* enrolment = As<v1::EnrollRequest>(request)) return Needs(*enrolment);
  if (const auto* batch = As<v1::BatchEnrollRequest>(request)) {
    Roles roles = role::kEnroll;
    for (const v1::EnrollRequest& enrolment : batch->requests()) roles |= Needs(enrolment);
    return roles;
  }
  if (As<v1::DeleteSubjectRequest>(request)) return role::kChange;
  if (As<v1::GetSubjectRequest>(request)) return role::kRead;
  if (As<v1::ListSubjectsRequest>(request)) return role::kRead;
  if (As<v1::BackupRequest>(request)) return role::kAdmin;
  if (As<v1::PurgeRequest>(request)) return role::kAdmin;
  if (As<v1::ExportSubjectsRequest>(request)) return role::kAdmin | role::kRead;
  if (As<v1::ImportSubjectsRequest>(request)) return role::kAdmin | role::kEnroll;
  if (request.GetDescriptor()->name().ends_with("Request")) return role::kAll;
  return std::nullopt;
}

absl::Status Authorize(Roles held, const Message& request) {
  const std::optional<Roles> needed = RolesNeeded(request);
  if (!needed) return absl::PermissionDeniedError("no rule allows this call");
  std::vector<const char*> missing;
  for (size_t bit = 0; bit < kRoleNames.size(); ++bit) {
    if ((*needed & ~held & (1 << bit)) != 0) missing.push_back(kRoleNames[bit]);
  }
  if (missing.empty()) return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat("this request needs the role",
                                                  missing.size() > 1 ? "s " : " ",
                                                  absl::StrJoin(missing, " and ")));
}

}  // namespace whorl
