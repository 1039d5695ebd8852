#include "clients/cli/report_output.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "clients/cli/files.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

// The paths are given as standard input and output, so no shell or gnuplot ever reads them.
absl::Status RunGnuplot(const std::filesystem::path& script, const std::filesystem::path& picture) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, script.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, picture.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0666);
  char program[] = "gnuplot";
  char* arguments[] = {program, nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, program, &files, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&files);
  if (int status = 0; error == 0 && waitpid(child, &status, 0) == child && status == 0) {
    return absl::OkStatus();
  }
  std::error_code ignored;
  std::filesystem::remove(picture, ignored);
  return About(script,
               absl::FailedPreconditionError(
                   error == 0 ? "gnuplot could not draw it"
                              : absl::StrCat("drawing it needs gnuplot, which did not start: ",
                                             std::generic_category().message(error))));
}

}  // namespace

void PrintReport(const Report& report) {
  const char* gap = "";
  for (const ReportTable& source : report.tables) {
    std::cout << gap << Printable(source.title) << "\n";
    Table table;
    for (const auto& row : source.rows) table.AddRow(row);
    table.Print();
    gap = "\n";
  }
}

absl::Status SaveReport(const Report& report, const std::filesystem::path& folder) {
  WHORL_RETURN_IF_ERROR(CreateFolder(folder));
  for (const ReportTable& table : report.tables) {
    WHORL_RETURN_IF_ERROR(WriteFile(folder / (table.name + ".csv"), ToCsv(table)));
  }
  for (const Plot& plot : report.plots) {
    WHORL_RETURN_IF_ERROR(WriteFile(folder / (plot.name + ".csv"), ToCsv(plot)));
    WHORL_RETURN_IF_ERROR(WriteFile(folder / (plot.name + ".gnuplot"), ToGnuplot(plot)));
  }
  for (const Plot& plot : report.plots) {
    WHORL_RETURN_IF_ERROR(
        RunGnuplot(folder / (plot.name + ".gnuplot"), folder / (plot.name + ".svg")));
  }
  return absl::OkStatus();
}

}  // namespace whorl::cli
