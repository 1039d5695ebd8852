#include "server/daemon/config_file.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "core/base/status_macros.h"
#include "server/api/typed_lines.h"

namespace whorl {
namespace {

bool IsBlankOrComment(absl::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  return text.empty() || text.front() == '#' || text.front() == ';';
}

// `text` is all that follows the equals sign.
absl::StatusOr<std::string> ParseValue(absl::string_view text) {
  if (IsBlankOrComment(text)) return absl::InvalidArgumentError("the value is missing");
  text = absl::StripAsciiWhitespace(text);
  if (text.front() == '"' || text.front() == '\'') {
    const size_t close = text.find(text.front(), 1);
    if (close == text.npos || !IsBlankOrComment(text.substr(close + 1))) {
      return absl::InvalidArgumentError("the quotes must enclose the whole value");
    }
    return std::string(text.substr(1, close - 1));
  }
  const auto starts_comment = [](char before, char mark) {
    return absl::ascii_isblank(before) && (mark == '#' || mark == ';');
  };
  const size_t size = std::ranges::adjacent_find(text, starts_comment) - text.begin();
  return std::string(absl::StripTrailingAsciiWhitespace(text.substr(0, size)));
}

absl::Status ParseLine(absl::string_view line, std::map<std::string, std::string>& values) {
  if (IsBlankOrComment(line)) return absl::OkStatus();
  const size_t equals = line.find('=');
  const std::string name =
      absl::StrReplaceAll(absl::AsciiStrToLower(absl::StripPrefix(
                              absl::StripAsciiWhitespace(line.substr(0, equals)), "--")),
                          {{"_", "-"}});
  const auto is_of_a_name = [](char c) { return absl::ascii_isalnum(c) || c == '-'; };
  if (equals == line.npos || name.empty() || !std::ranges::all_of(name, is_of_a_name)) {
    return absl::InvalidArgumentError("expected NAME = VALUE");
  }
  WHORL_ASSIGN_OR_RETURN(const std::string value, ParseValue(line.substr(equals + 1)));
  if (values.emplace(name, value).second) return absl::OkStatus();
  return absl::InvalidArgumentError(name + " is set twice");
}

}  // namespace

absl::StatusOr<std::map<std::string, std::string>> ParseConfigFile(const std::string& text) {
  if (text.contains('\0')) return absl::InvalidArgumentError("it is not UTF-8 text");
  std::map<std::string, std::string> values;
  int number = 0;
  for (const std::string& line : TypedLines(text)) {
    ++number;
    if (const absl::Status status = ParseLine(line, values); !status.ok()) {
      return absl::InvalidArgumentError(absl::StrCat("line ", number, ": ", status.message()));
    }
  }
  return values;
}

}  // namespace whorl
