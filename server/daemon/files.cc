#include "server/daemon/files.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "server/daemon/logging.h"

namespace whorl {
namespace {

constexpr size_t kMaxFileBytes = 64 << 20;

absl::Status About(const std::string& path, const absl::Status& status) {
  return {status.code(), absl::StrCat(path, ": ", status.message())};
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  std::FILE* const file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return absl::ErrnoToStatus(errno, "cannot read " + path);
  const absl::Cleanup closer = [file] { std::fclose(file); };
  std::string text;
  std::array<char, 16 << 10> block;
  while (const size_t count = std::fread(block.data(), 1, block.size(), file)) {
    text.append(block.data(), count);
    if (text.size() > kMaxFileBytes) return absl::InvalidArgumentError(path + " is too large");
  }
  if (std::ferror(file) != 0) return absl::ErrnoToStatus(errno, "cannot read " + path);
  return text;
}

absl::StatusOr<Store::Options> StoreOptions(const std::string& data_dir,
                                            const std::string& key_file) {
  if (key_file.empty()) return Store::Options{data_dir};
  WHORL_ASSIGN_OR_RETURN(const std::string text, ReadFile(key_file));
  absl::StatusOr<Key> key = Key::Parse(text);
  if (!key.ok()) return About(key_file, key.status());
  return Store::Options{data_dir, *std::move(key)};
}

absl::Status AccessFile::Load() { return Apply(ReadFile(path_)); }

absl::Status AccessFile::Refresh() {
  absl::StatusOr<std::string> text = ReadFile(path_);
  const bool is_steady = text == std::exchange(last_seen_, text);
  return is_steady && text != applied_ ? Apply(std::move(text)) : absl::OkStatus();
}

absl::Status AccessFile::Apply(absl::StatusOr<std::string> text) {
  applied_ = std::move(text);
  AccessList list = AccessList::Parse(applied_.value_or(""));
  absl::Status status = applied_.ok() ? About(path_, list.error) : applied_.status();
  LogInfo(absl::StrCat(path_, " admits ", list.by_credential.size(), " credentials"));
  callers_.Admit(std::move(list));
  return status;
}

}  // namespace whorl
