#ifndef WHORL_CLIENTS_CLI_FILES_H_
#define WHORL_CLIENTS_CLI_FILES_H_

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

// Whole files. Every error starts with the path.

namespace whorl::cli {

// Reads pipes too. INVALID_ARGUMENT, without reading on, if there are more than `max_bytes`.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     size_t max_bytes = size_t{64} << 20);

// Creates or replaces the file.
absl::Status WriteFile(const std::filesystem::path& path, std::string_view bytes);

// Creates the folder and its parents, unless they exist.
absl::Status CreateFolder(const std::filesystem::path& path);

// `status` with "PATH: " before its message.
absl::Status About(const std::filesystem::path& path, const absl::Status& status);

// What errno says, about `path`.
absl::Status SystemError(const std::filesystem::path& path);

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_FILES_H_
