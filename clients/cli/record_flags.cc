#include "clients/cli/record_flags.h"

#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "clients/cpp/client.h"

namespace whorl::cli {

Flag GalleryFlag(std::string* target, std::string help) {
  return {.names = "-g,--gallery",
          .target = target,
          .help = std::move(help),
          .environment = "WHORL_GALLERY"};
}

Flag SetFlag(std::vector<std::string>* target) {
  return {.names = "--set",
          .target = target,
          .help = "Set an attribute, as name=Ann; may be repeated",
          .repeated = true};
}

absl::StatusOr<AttributeMap> ParseAssignments(const std::vector<std::string>& assignments) {
  AttributeMap attributes;
  for (const std::string& assignment : assignments) {
    const size_t equals = assignment.find('=');
    if (equals == std::string::npos || !CheckIdEncoding(assignment).ok()) {
      return absl::InvalidArgumentError("--set takes NAME=VALUE in UTF-8, unlike " + assignment);
    }
    attributes[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
  return attributes;
}

std::string DescribeAttributes(const AttributeMap& attributes) {
  const std::map<std::string, std::string> by_name(attributes.begin(), attributes.end());
  return absl::StrJoin(by_name, ", ", absl::PairFormatter("="));
}

std::vector<std::string> SplitList(const std::string& text) {
  std::vector<std::string> parts = absl::StrSplit(text, ',', absl::SkipWhitespace());
  for (std::string& part : parts) absl::StripAsciiWhitespace(&part);
  return parts;
}

}  // namespace whorl::cli
