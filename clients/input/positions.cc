#include "clients/input/positions.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace whorl {
namespace {

// In the order of ISO's codes.
constexpr std::array<const char*, 11> kNames = {
    "unknown",    "right-thumb", "right-index", "right-middle", "right-ring", "right-little",
    "left-thumb", "left-index",  "left-middle", "left-ring",    "left-little"};

std::string CanonicalName(const std::string& text) {
  std::vector<std::string> words =
      absl::StrSplit(absl::StrReplaceAll(absl::AsciiStrToLower(text), {{"\u00a0", " "}}),
                     absl::ByAnyChar(" _-"), absl::SkipEmpty());
  if (words.size() > 1) {
    std::erase(words, "finger");
    std::erase(words, "position");
  }
  for (std::string& word : words) {
    if (word == "r") word = "right";
    if (word == "l") word = "left";
    if (word == "pinky") word = "little";
    if (word == "unspecified") word = "unknown";
  }
  return absl::StrJoin(words, "-");
}

}  // namespace

std::string PositionName(size_t position) {
  return kNames[position < kNames.size() ? position : 0];
}

absl::StatusOr<v1::FingerPosition> ParsePosition(std::string_view view) {
  const std::string text(view);
  if (text.empty()) return v1::FINGER_POSITION_UNSPECIFIED;
  const std::string name = CanonicalName(text);
  // A spreadsheet may write the code 2 as 2.00. Finger 2 of a hand would be another thing.
  double number = -1;
  if (!absl::SimpleAtod(absl::StrReplaceAll(text, {{",", "."}}), &number)) number = -1;
  for (int code = 0; code < std::ssize(kNames); ++code) {
    if (name == kNames[code] || number == code) return static_cast<v1::FingerPosition>(code);
  }
  return absl::InvalidArgumentError("\"" + text +
                                    "\" is no finger position; write one such as "
                                    "right-thumb or left-little, or its code from 1 to 10");
}

}  // namespace whorl
