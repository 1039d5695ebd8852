#include "clients/cli/file_list.h"

#include <algorithm>
#include <filesystem>

#include "clients/cli/files.h"

namespace whorl::cli {
namespace {

namespace fs = std::filesystem;

absl::Status Problem(const fs::path& path, const std::string& cause) {
  return About(path, absl::InvalidArgumentError(cause));
}

// `above` and `below` are what ListedFile::below is for the folder itself and for its files.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the folders, which the length of a path limits.
void ListFolder(const fs::path& folder, const std::string& above, const std::string& below,
                bool leaf_folders, std::vector<ListedFile>& list) {
  std::vector<ListedFile> files;
  bool has_folders = false;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.')) continue;
    std::error_code ignored;
    if (entry->is_regular_file(ignored)) {
      files.push_back({entry->path(), below});
    } else if (entry->is_directory(ignored) && !entry->is_symlink(ignored)) {
      has_folders = true;
      ListFolder(entry->path(), below, below + name + '/', leaf_folders, list);
    } else {
      // A pipe would hang the run, and a link to a folder may lead in a circle.
      files.push_back({entry->path(), below, false, Problem(entry->path(), "not a regular file")});
    }
  }

  if (error) {
    list.push_back({folder, above, false, Problem(folder, error.message())});
  } else if (leaf_folders && !has_folders && !files.empty()) {
    list.push_back({folder, above});
  } else {
    for (ListedFile& file : files) {
      file.beside_folders = has_folders && below.empty();
      list.push_back(std::move(file));
    }
  }
}

}  // namespace

std::vector<ListedFile> ListFiles(const std::vector<std::string>& paths, bool leaf_folders) {
  std::vector<ListedFile> list;
  for (const fs::path path : paths) {
    std::error_code ignored;  // Reading the file reports it.
    if (!fs::is_directory(path, ignored)) {
      list.push_back({path});
      continue;
    }
    const size_t before = list.size();
    ListFolder(path.has_filename() ? path : path.parent_path(), "", "", leaf_folders, list);
    if (list.size() == before) list.push_back({path, "", false, Problem(path, "no files in it")});
  }
  std::ranges::stable_sort(list, {}, &ListedFile::path);
  const auto same = [](const ListedFile& a, const ListedFile& b) { return a.path == b.path; };
  list.erase(std::ranges::unique(list, same).begin(), list.end());
  return list;
}

std::string FolderName(const std::string& path) {
  return fs::absolute(fs::path(path) / ".").lexically_normal().parent_path().filename();
}

}  // namespace whorl::cli
