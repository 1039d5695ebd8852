#ifndef WHORL_SERVER_DAEMON_CONFIG_FILE_H_
#define WHORL_SERVER_DAEMON_CONFIG_FILE_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"

namespace whorl {

// Reads lines of NAME = VALUE. Names come back as their flags spell them, and values as they stand,
// but for quotes around them and a comment after a blank. INVALID_ARGUMENT, with its number, for
// any other line, an empty value or a name that is set twice.
//
// CLI11's own reader cuts values at commas, brackets and #, and joins repeated ones: a mangled
// data-dir would start an empty gallery.
absl::StatusOr<std::map<std::string, std::string>> ParseConfigFile(const std::string& text);

}  // namespace whorl

#endif  // WHORL_SERVER_DAEMON_CONFIG_FILE_H_
