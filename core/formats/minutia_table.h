#ifndef WHORL_CORE_FORMATS_MINUTIA_TABLE_H_
#define WHORL_CORE_FORMATS_MINUTIA_TABLE_H_

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

// What a spreadsheet does to a table of minutiae, and a reader would not notice by itself.

namespace whorl {

// Whether `text` starts with # for a comment, and not for the error of a formula.
inline bool StartsComment(std::string_view text) {
  constexpr std::array kErrors = {"#DIV/0!", "#N/A",  "#NAME?", "#NULL!",
                                  "#NUM!",   "#REF!", "#VALUE!"};
  return text.starts_with('#') && std::ranges::none_of(kErrors, [text](const char* error) {
           return text.starts_with(error);
         });
}

// Whether some coordinates are written like 1.024 or 1,024, and none shows that the mark is for
// decimals.
inline bool MayGroupThousands(std::span<const std::string_view> coordinates) {
  bool may = false;
  for (const std::string_view cell : coordinates) {
    const size_t mark = cell.find_first_of(".,");
    if (mark == std::string_view::npos) continue;
    if (cell.size() - mark != 4 || mark > 2 || cell.front() == '0') return false;
    may = true;
  }
  return may;
}

inline constexpr const char* kThousandsError =
    "a coordinate such as 1.024 may have decimals or thousands; write whole pixels, as 1024";

}  // namespace whorl

#endif  // WHORL_CORE_FORMATS_MINUTIA_TABLE_H_
