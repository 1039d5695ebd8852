#ifndef WHORL_CORE_FORMATS_TAGGED_RECORD_H_
#define WHORL_CORE_FORMATS_TAGGED_RECORD_H_

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace whorl {

// A record of an ANSI/NIST-ITL transaction whose fields are written as "TYPE.NUMBER:value". It
// points into the file.
class TaggedRecord {
 public:
  // A field's items, or one of its repetitions.
  using Items = std::vector<std::string_view>;

  // Binary data, up to the end of the record.
  static constexpr int kDataField = 999;

  // Takes the record from the front of `rest`.
  static absl::StatusOr<TaggedRecord> Take(int type, std::string_view& rest);

  const std::map<int, std::string_view>& fields() const { return fields_; }
  // Empty if the field is absent.
  std::string_view Text(int field) const;
  std::optional<int> Number(int field) const;
  // Fails if there are more than `limit`.
  absl::StatusOr<std::vector<Items>> Repetitions(int field, size_t limit) const;

 private:
  std::map<int, std::string_view> fields_;
};

// A whole number from 0 up.
std::optional<int> ToCount(std::string_view text);

}  // namespace whorl

#endif  // WHORL_CORE_FORMATS_TAGGED_RECORD_H_
