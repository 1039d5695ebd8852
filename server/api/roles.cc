#include "server/api/roles.h"

#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/base/status_macros.h"
#include "core/search/search_options.h"
#include "server/api/fields.h"
#include "server/api/messages.h"
#include "server/gallery/gallery_names.h"
#include "whorl/v1/service.pb.h"

namespace whorl {
namespace {

// In the order of their bits.
constexpr std::array<const char*, 8> kRoleNames = {"search", "candidates", "exhaustive", "enroll",
                                                   "change", "read",       "adjudicate", "admin"};

// Beyond this a search costs more like an exhaustive one.
constexpr float kMaxOrdinaryEffort = 10;

constexpr Roles If(bool condition, Roles roles) { return condition ? roles : role::kNone; }

void Add(Roles roles, const std::string& gallery, Needs& needs) {
  needs.by_gallery[GalleryOrDefault(gallery)] |= roles;
}

Needs In(const std::string& gallery, Roles roles) {
  return {.by_gallery = {{GalleryOrDefault(gallery), roles}}};
}

// Adding one's own finger to another's record takes it over, just as replacing does. A check on
// request is a search.
Roles ToEnroll(const v1::EnrollRequest& request) {
  return role::kEnroll | If(request.mode() != v1::ENROLL_MODE_UNSPECIFIED, role::kChange) |
         If(request.check_duplicates(), role::kSearch) |
         If(!request.override_reason().empty(), role::kAdjudicate);
}

// A lax enough rate makes a match of anyone, and so shows every score.
Roles ToVerifyAt(double rate) {
  return role::kSearch | If(rate > kDefaultFalseMatchRate, role::kCandidates);
}

Roles ToSearchAt(double rate) {
  return role::kSearch | If(rate > kDefaultFalseAlarmRate, role::kCandidates);
}

// An explanation holds the subject's minutiae.
Needs ToIdentify(const v1::IdentifyRequest& search) {
  const Roles roles =
      ToSearchAt(search.false_alarm_rate()) |
      If(search.exhaustive() || search.effort() > kMaxOrdinaryEffort, role::kExhaustive) |
      If(search.explain() || search.include_attributes(), role::kRead);
  Needs needs;
  if (search.galleries().empty()) Add(roles, "", needs);
  for (const std::string& gallery : search.galleries()) Add(roles, gallery, needs);
  if (!search.subject_id().empty()) Add(role::kRead, SubjectGalleryOf(search), needs);
  return needs;
}

std::optional<Needs> ToMatch(const Message& request) {
  if (const auto* search = As<v1::IdentifyRequest>(request)) return ToIdentify(*search);
  if (const auto* claim = As<v1::VerifyRequest>(request)) {
    return In(claim->gallery(),
              ToVerifyAt(claim->false_match_rate()) | If(claim->explain(), role::kRead));
  }
  if (const auto* claim = As<v1::SweepVerifyRequest>(request)) {
    return In(claim->gallery(), ToVerifyAt(claim->false_match_rate()));
  }
  if (const auto* pair = As<v1::CompareRequest>(request))
    return Needs{ToVerifyAt(pair->false_match_rate())};
  if (const auto* run = As<v1::FindDuplicatesRequest>(request)) {
    return In(run->gallery(), ToSearchAt(run->false_alarm_rate()) | role::kRead);
  }
  return std::nullopt;
}

std::optional<Needs> ToWrite(const Message& request) {
  if (const auto* enrolment = As<v1::EnrollRequest>(request))
    return In(enrolment->gallery(), ToEnroll(*enrolment));
  if (const auto* batch = As<v1::BatchEnrollRequest>(request)) {
    Needs needs{role::kEnroll};
    for (const v1::EnrollRequest& entry : batch->requests())
      Add(ToEnroll(entry), entry.gallery(), needs);
    return needs;
  }
  if (const auto* import = As<v1::ImportSubjectsRequest>(request)) {
    Needs needs{role::kAdmin | role::kEnroll};
    for (const v1::Subject& subject : import->subjects())
      Add(needs.anywhere, subject.gallery(), needs);
    return needs;
  }
  return std::nullopt;
}

// For a request that needs the same whatever it says.
template <typename Request>
void Rule(const Message& message, Roles roles, std::optional<Needs>& needs) {
  const auto* const request = As<Request>(message);
  if (request == nullptr) return;
  if constexpr (requires { request->gallery(); }) {
    needs = In(request->gallery(), roles);
  } else {
    needs = In("", roles);
  }
}

absl::Status Require(Roles needed, Roles held, const std::string& where) {
  const std::vector<std::string> missing = NamesOf(needed & ~held);
  if (missing.empty()) return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat("this request needs the role",
                                                  missing.size() > 1 ? "s " : " ",
                                                  absl::StrJoin(missing, " and "), where));
}

absl::Status NoRule() { return absl::PermissionDeniedError("no rule allows this call"); }

}  // namespace

absl::StatusOr<Roles> RoleNamed(absl::string_view name) {
  if (absl::EqualsIgnoreCase(name, "all")) return role::kAll;
  if (absl::EqualsIgnoreCase(name, "enrol")) return role::kEnroll;
  for (size_t bit = 0; bit < kRoleNames.size(); ++bit) {
    if (absl::EqualsIgnoreCase(name, kRoleNames[bit])) return static_cast<Roles>(1 << bit);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the roles are ", absl::StrJoin(kRoleNames, ", "), " and all"));
}

std::vector<std::string> NamesOf(Roles roles) {
  std::vector<std::string> names;
  for (size_t bit = 0; bit < kRoleNames.size(); ++bit) {
    if ((roles & (1 << bit)) != 0) names.emplace_back(kRoleNames[bit]);
  }
  return names;
}

Roles Grants::In(const std::string& gallery) const {
  const auto own = by_gallery.find(gallery);
  return everywhere | (own == by_gallery.end() ? role::kNone : own->second);
}

Roles Grants::Anywhere() const {
  Roles roles = everywhere;
  for (const auto& [gallery, own] : by_gallery) roles |= own;
  return roles;
}

std::optional<Needs> RolesNeeded(const Message& request) {
  if (As<v1::GetStatsRequest>(request) || As<v1::ListGalleriesRequest>(request)) return Needs();
  std::optional<Needs> needs = ToMatch(request);
  if (!needs) needs = ToWrite(request);
  Rule<v1::UpdateSubjectRequest>(request, role::kChange, needs);
  Rule<v1::DeleteSubjectRequest>(request, role::kChange, needs);
  Rule<v1::MarkDifferentRequest>(request, role::kAdjudicate, needs);
  Rule<v1::GetSubjectRequest>(request, role::kRead, needs);
  Rule<v1::ListSubjectsRequest>(request, role::kRead, needs);
  Rule<v1::ExportSubjectsRequest>(request, role::kAdmin | role::kRead, needs);
  Rule<v1::CreateGalleryRequest>(request, role::kAdmin, needs);
  Rule<v1::UpdateGalleryRequest>(request, role::kAdmin, needs);
  Rule<v1::DeleteGalleryRequest>(request, role::kAdmin, needs);
  Rule<v1::BackupRequest>(request, role::kAdmin, needs);
  Rule<v1::PurgeRequest>(request, role::kAdmin, needs);
  return needs;
}

absl::Status Authorize(const Grants& held, const Message& request) {
  const std::optional<Needs> needs = RolesNeeded(request);
  if (!needs) return NoRule();
  WHORL_RETURN_IF_ERROR(Require(needs->anywhere, held.Anywhere(), ""));
  for (const auto& [gallery, roles] : needs->by_gallery) {
    if ((roles & ~held.In(gallery)) == 0) continue;
    WHORL_RETURN_IF_ERROR(CheckGalleryName(gallery));
    return Require(roles, held.In(gallery), " in gallery \"" + gallery + "\"");
  }
  return absl::OkStatus();
}

absl::Status AuthorizeUnread(const Grants& held, const Message& empty) {
  const std::optional<Needs> needs = RolesNeeded(empty);
  if (!needs) return NoRule();
  return Require(Grants{needs->anywhere, needs->by_gallery}.Anywhere(), held.Anywhere(), "");
}

}  // namespace whorl
