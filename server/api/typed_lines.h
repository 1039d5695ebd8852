#ifndef WHORL_SERVER_API_TYPED_LINES_H_
#define WHORL_SERVER_API_TYPED_LINES_H_

#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace whorl {

// The lines of a file that an administrator typed or pasted: any line end will do, a byte order
// mark is dropped, and a no-break space is a space.
inline std::vector<std::string> TypedLines(const std::string& text) {
  return absl::StrSplit(absl::StrReplaceAll(absl::StripPrefix(text, "\xEF\xBB\xBF"),
                                            {{"\r\n", "\n"}, {"\r", "\n"}, {"\xC2\xA0", " "}}),
                        '\n');
}

}  // namespace whorl

#endif  // WHORL_SERVER_API_TYPED_LINES_H_
