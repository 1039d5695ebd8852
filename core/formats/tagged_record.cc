#include "core/formats/tagged_record.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "core/formats/record_parts.h"

namespace whorl {
namespace {

constexpr char kRecordEnd = '\x1c';
constexpr char kFieldEnd = '\x1d';
constexpr char kRepetitionEnd = '\x1e';
constexpr char kItemEnd = '\x1f';
constexpr size_t kMaxFields = 2000;
// Whorl reads no further into a repetition.
constexpr size_t kMaxItems = 8;

// Takes the text before `separator`, and the separator, from the front of `rest`.
std::string_view TakeUntil(char separator, std::string_view& rest) {
  const std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
  return taken;
}

// Takes "TYPE.NUMBER:" and gives the number.
std::optional<int> TakeTag(int type, std::string_view& rest) {
  std::string_view tag = TakeUntil(':', rest);
  return ToCount(TakeUntil('.', tag)) == type ? ToCount(tag) : std::nullopt;
}

}  // namespace

std::optional<int> ToCount(std::string_view text) {
  int count = 0;
  if (!absl::SimpleAtoi({text.data(), text.size()}, &count) || count < 0) return std::nullopt;
  return count;
}

absl::StatusOr<TaggedRecord> TaggedRecord::Take(int type, std::string_view& rest) {
  constexpr size_t kLongestLengthField = 40;
  std::string_view start = rest.substr(0, kLongestLengthField);
  start = TakeUntil(kRecordEnd, start);
  if (TakeTag(type, start) != 1) return Invalid("it does not start with field ", type, ".001");
  const size_t length = ToCount(TakeUntil(kFieldEnd, start)).value_or(0);
  if (length > rest.size()) {
    return Invalid("truncated: its length is ", length, " bytes, but ", rest.size(), " remain");
  }
  if (length == 0 || rest[length - 1] != kRecordEnd) {
    return Invalid("it does not end where its length says");
  }
  std::string_view body = rest.substr(0, length - 1);
  rest.remove_prefix(length);

  TaggedRecord record;
  for (size_t count = 0; !body.empty(); ++count) {
    if (count == kMaxFields) return Invalid("it has more than ", kMaxFields, " fields");
    const std::optional<int> field = TakeTag(type, body);
    if (!field) return Invalid("a field's tag is damaged");
    const bool binary = *field == kDataField && type > 2;
    record.fields_.emplace(*field, binary ? std::exchange(body, {}) : TakeUntil(kFieldEnd, body));
  }
  return record;
}

std::string_view TaggedRecord::Text(int field) const {
  const auto found = fields_.find(field);
  return found == fields_.end() ? std::string_view() : found->second;
}

std::optional<int> TaggedRecord::Number(int field) const { return ToCount(Text(field)); }

absl::StatusOr<std::vector<TaggedRecord::Items>> TaggedRecord::Repetitions(int field,
                                                                           size_t limit) const {
  std::vector<Items> repetitions;
  for (std::string_view rest = Text(field); !rest.empty();) {
    if (repetitions.size() == limit) {
      return Invalid("field ", field, " has more than ", limit, " entries");
    }
    std::string_view repetition = TakeUntil(kRepetitionEnd, rest);
    // Items that are absent are empty.
    for (std::string_view& item : repetitions.emplace_back(kMaxItems)) {
      item = TakeUntil(kItemEnd, repetition);
    }
  }
  return repetitions;
}

}  // namespace whorl
