#ifndef WHORL_CLIENTS_CLI_FILE_LIST_H_
#define WHORL_CLIENTS_CLI_FILE_LIST_H_

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace whorl::cli {

struct ListedFile {
  std::string path;
  // The way from the folder that was named to the one that holds the file, as in "east/2024/".
  std::string below = {};
  // Whether it lies directly in a folder that was named and that has folders too.
  bool beside_folders = false;
  // Why it cannot be read, starting with the path.
  absl::Status problem = absl::OkStatus();
};

// The named files, and all below the named folders that is not hidden, sorted by path and each
// once. Nothing else is passed over in silence: a named folder that is empty, any that cannot be
// read and whatever is not a regular file are listed with their problem. With `leaf_folders`, a
// folder that holds files only is listed in their place.
std::vector<ListedFile> ListFiles(const std::vector<std::string>& paths, bool leaf_folders = false);

// "people/", "people/." and, from inside it, "." are all called "people".
std::string FolderName(const std::string& path);

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_FILE_LIST_H_
