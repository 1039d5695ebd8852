#include "clients/console/dropped_file.h"

#include <cstdlib>
#include <filesystem>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_replace.h"
#include "clients/cli/files.h"
#include "clients/cli/samples.h"
#include "clients/console/pictures.h"
#include "core/base/status_macros.h"

namespace whorl::console {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<fs::path> PathIn(const fs::path& folder, const std::string& name) {
  if (name.empty() || name == "." || name == ".." ||
      name.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
    return absl::InvalidArgumentError("a file's name must not be a path");
  }
  return folder / name;
}

absl::StatusOr<ReadFileResponse> ReadIn(const fs::path& folder, const ReadFileRequest& request) {
  WHORL_ASSIGN_OR_RETURN(const fs::path path, PathIn(folder, request.file().name()));
  WHORL_RETURN_IF_ERROR(request.frames().empty() ? cli::WriteFile(path, request.file().content())
                                                 : cli::CreateFolder(path));
  for (const File& frame : request.frames()) {
    WHORL_ASSIGN_OR_RETURN(const fs::path frame_path, PathIn(path, frame.name()));
    WHORL_RETURN_IF_ERROR(cli::WriteFile(frame_path, frame.content()));
  }
  const cli::SampleReader reader(request.xyt(), request.dpi(), request.raw_width(),
                                 request.stripe_height());
  WHORL_ASSIGN_OR_RETURN(cli::Samples samples, reader.Read({path.string()}));
  absl::StatusOr<ReadFileResponse> response = DrawSample(samples[0]);
  if (!response.ok()) return cli::About(path, response.status());
  response->mutable_sample()->Swap(&samples[0]);
  return response;
}

}  // namespace

absl::StatusOr<ReadFileResponse> ReadDroppedFile(const ReadFileRequest& request) {
  // SampleReader goes by paths. This folder is private, and in memory so that no finger is left on
  // a disk.
  std::string folder = "/dev/shm/whorl-console-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return cli::SystemError(folder);
  const absl::Cleanup remove = [&] {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  };
  absl::StatusOr<ReadFileResponse> response = ReadIn(folder, request);
  if (response.ok()) return response;
  return absl::Status(response.status().code(),
                      absl::StrReplaceAll(response.status().message(), {{folder + "/", ""}}));
}

}  // namespace whorl::console
