#ifndef WHORL_CORE_EVALUATION_IMPRESSION_FILES_H_
#define WHORL_CORE_EVALUATION_IMPRESSION_FILES_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace whorl {

struct ImpressionFile {
  std::string finger;
  int impression = 0;
  std::filesystem::path path;
};

// The files in `folder` that are named FINGER_IMPRESSION.ext, ordered by finger and impression.
// IMPRESSION is the number after the last underscore; a sweep's "-WIDTHxHEIGHT" may follow it.
// Hidden files and other names are passed over. INVALID_ARGUMENT, with the path, if the folder
// cannot be read, has no such file, or has two for one impression.
absl::StatusOr<std::vector<ImpressionFile>> ListImpressions(const std::filesystem::path& folder);

}  // namespace whorl

#endif  // WHORL_CORE_EVALUATION_IMPRESSION_FILES_H_
