#include "clients/cli/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"

namespace whorl::cli {
namespace {

absl::Status ToStatus(const std::filesystem::path& path, std::error_code error) {
  return About(path, absl::Status(absl::ErrnoToStatusCode(error.value()), error.message()));
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return SystemError(path);
  const absl::Cleanup closer = [file] { close(file); };

  std::string bytes;
  std::array<char, 1 << 16> block;
  while (bytes.size() <= max_bytes) {
    const ssize_t count = read(file, block.data(), block.size());
    if (count < 0) return SystemError(path);
    if (count == 0) return bytes;
    bytes.append(block.data(), count);
  }
  return About(path, absl::InvalidArgumentError(
                         absl::StrCat("the file is larger than ", max_bytes, " bytes")));
}

absl::Status WriteFile(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  return file ? absl::OkStatus() : SystemError(path);
}

absl::Status CreateFolder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return error ? ToStatus(path, error) : absl::OkStatus();
}

absl::Status About(const std::filesystem::path& path, const absl::Status& status) {
  return {status.code(), absl::StrCat(path.string(), ": ", status.message())};
}

absl::Status SystemError(const std::filesystem::path& path) {
  return ToStatus(path, {errno, std::generic_category()});
}

}  // namespace whorl::cli
