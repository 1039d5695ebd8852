#ifndef WHORL_CLIENTS_CONSOLE_PAGE_FILES_H_
#define WHORL_CLIENTS_CONSOLE_PAGE_FILES_H_

#include <span>
#include <string_view>

namespace whorl::console {

struct PageFile {
  std::string_view name;
  std::string_view content;
};

// The files of page/, as they were when the program was built.
std::span<const PageFile> PageFiles();

}  // namespace whorl::console

#endif  // WHORL_CLIENTS_CONSOLE_PAGE_FILES_H_
