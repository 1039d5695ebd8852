#include "core/evaluation/impression_files.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <tuple>

#include "absl/strings/str_cat.h"

namespace whorl {
namespace {

std::optional<ImpressionFile> ParseName(const std::filesystem::path& path) {
  const std::string stem = path.stem().string();
  const size_t underscore = stem.rfind('_');
  if (underscore == std::string::npos || underscore == 0 || stem[0] == '.') return std::nullopt;
  ImpressionFile file = {stem.substr(0, underscore), 0, path};
  const auto [end, error] =
      std::from_chars(&stem[underscore + 1], stem.data() + stem.size(), file.impression);
  if (error != std::errc() || file.impression < 0 || (*end != '\0' && *end != '-')) {
    return std::nullopt;
  }
  return file;
}

}  // namespace

absl::StatusOr<std::vector<ImpressionFile>> ListImpressions(const std::filesystem::path& folder) {
  const auto refuse = [&](const auto&... cause) {
    return absl::InvalidArgumentError(absl::StrCat(folder.string(), ": ", cause...));
  };
  std::vector<ImpressionFile> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    std::error_code unreadable;  // Reading the file will say why.
    if (entry->is_directory(unreadable)) continue;
    if (auto file = ParseName(entry->path())) files.push_back(*std::move(file));
  }
  if (error) return refuse(error.message());
  if (files.empty()) return refuse("no file is named FINGER_IMPRESSION, such as 101_1.png");

  const auto key = [](const ImpressionFile& file) {
    return std::tie(file.finger, file.impression);
  };
  std::ranges::sort(files, {}, key);
  if (const auto twin = std::ranges::adjacent_find(files, {}, key); twin != files.end()) {
    return refuse(twin[0].path.filename().string(), " and ", twin[1].path.filename().string(),
                  " name the same impression");
  }
  return files;
}

}  // namespace whorl
