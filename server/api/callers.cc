#include "server/api/callers.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/base/status_macros.h"
#include "server/api/typed_lines.h"
#include "server/gallery/gallery_names.h"
#include "storage/digest.h"

namespace whorl {
namespace {

constexpr absl::string_view kTokenPrefix = "sha256:";
constexpr absl::string_view kCertificatePrefix = "cert:";
constexpr absl::string_view kBearer = "bearer ";
constexpr size_t kHashDigits = 64;

absl::StatusOr<std::string> ParseCredential(absl::string_view word) {
  if (absl::StartsWithIgnoreCase(word, kCertificatePrefix)) {
    const absl::string_view name = word.substr(kCertificatePrefix.size());
    if (!name.empty()) return absl::StrCat(kCertificatePrefix, name);
  } else if (absl::StartsWithIgnoreCase(word, kTokenPrefix)) {
    const absl::string_view hash = word.substr(kTokenPrefix.size());
    if (hash.size() == kHashDigits && std::ranges::all_of(hash, absl::ascii_isxdigit)) {
      return absl::AsciiStrToLower(word);
    }
  }
  return absl::InvalidArgumentError(
      "a credential is sha256: with a token's hash, or cert: with a name in a certificate");
}

absl::StatusOr<Grants> ParseGrants(std::span<const absl::string_view> words) {
  Grants grants;
  std::string gallery(kDefaultGallery);
  for (const absl::string_view word : words) {
    for (absl::string_view name : absl::StrSplit(word, ',')) {
      if (const size_t colon = name.find(':'); colon != absl::string_view::npos) {
        gallery = absl::AsciiStrToLower(name.substr(0, colon));
        name.remove_prefix(colon + 1);
        if (gallery != "*") WHORL_RETURN_IF_ERROR(CheckGalleryName(gallery));
      }
      if (name.empty()) continue;
      WHORL_ASSIGN_OR_RETURN(const Roles roles, RoleNamed(name));
      (gallery == "*" ? grants.everywhere : grants.by_gallery[gallery]) |= roles;
    }
  }
  return grants;
}

absl::Status ParseLine(absl::string_view line, AccessList& list) {
  std::vector<absl::string_view> words =
      absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  words.erase(std::ranges::find(words, '#', &absl::string_view::front), words.end());
  if (words.empty()) return absl::OkStatus();

  Caller caller{std::string(words[0])};
  if (double rate = 0; words.size() > 3 && absl::SimpleAtod(words.back(), &rate)) {
    if (!std::isnormal(rate) || rate < 0) {
      return absl::InvalidArgumentError("the calls a second must be more than 0");
    }
    caller.calls_per_second = rate;
    words.pop_back();
  }
  if (words.size() < 3) {
    return absl::InvalidArgumentError("expected NAME CREDENTIAL ROLE,... [CALLS_PER_SECOND]");
  }
  WHORL_ASSIGN_OR_RETURN(std::string credential, ParseCredential(words[1]));
  WHORL_ASSIGN_OR_RETURN(caller.grants, ParseGrants(std::span(words).subspan(2)));
  if (list.by_credential.emplace(std::move(credential), std::move(caller)).second) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("an earlier line has the same credential");
}

}  // namespace

AccessList AccessList::Parse(const std::string& text) {
  AccessList list;
  int number = 0;
  for (const std::string& line : TypedLines(text)) {
    ++number;
    if (const absl::Status status = ParseLine(absl::StripAsciiWhitespace(line), list);
        !status.ok()) {
      list.error.Update({status.code(), absl::StrCat("line ", number, ": ", status.message())});
    }
  }
  return list;
}

void Callers::Admit(AccessList list) {
  absl::MutexLock lock(&mutex_);
  list_ = std::move(list);
}

absl::StatusOr<Caller> Callers::Authenticate(const Credentials& credentials) const {
  const std::vector<std::string>& names = credentials.certificate_names;
  absl::ReaderMutexLock lock(&mutex_);
  if (!list_) return Caller{names.empty() ? "anonymous" : names.front(), {role::kAll}};
  const auto& known = list_->by_credential;

  if (const absl::string_view header = credentials.authorization; !header.empty()) {
    if (absl::StartsWithIgnoreCase(header, kBearer)) {
      // The time of looking up a hash says nothing of the token.
      const std::string token(absl::StripAsciiWhitespace(header.substr(kBearer.size())));
      const auto found =
          known.find(absl::StrCat(kTokenPrefix, absl::BytesToHexString(Sha256(token))));
      if (found != known.end()) return found->second;
    }
    return absl::UnauthenticatedError("the server does not know this token");
  }
  for (const std::string& name : names) {
    const auto found = known.find(absl::StrCat(kCertificatePrefix, name));
    if (found != known.end()) return found->second;
  }
  return absl::UnauthenticatedError(names.empty()
                                        ? "the server wants a token or a client certificate"
                                        : "the server does not know this certificate's names");
}

absl::Status Callers::Charge(const Caller& caller, absl::Time now) {
  const std::optional<double> rate =
      caller.calls_per_second ? caller.calls_per_second : default_calls_per_second_;
  if (!rate) return absl::OkStatus();
  absl::MutexLock lock(&mutex_);
  if (limiters_[caller.name].Allow(*rate, now)) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("the rate limit of ", *rate, " calls a second is reached"));
}

}  // namespace whorl
