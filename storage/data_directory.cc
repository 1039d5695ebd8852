#include "storage/data_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "core/base/status_macros.h"

namespace whorl {

namespace fs = std::filesystem;

absl::StatusOr<DirectoryLock> DirectoryLock::Acquire(const fs::path& path) {
  DirectoryLock lock(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock.file_ < 0) return absl::ErrnoToStatus(errno, "cannot open " + path.string());
  if (flock(lock.file_, LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) return absl::ErrnoToStatus(errno, "cannot lock " + path.string());
  return absl::FailedPreconditionError(path.string() + " is in use by another whorld");
}

DirectoryLock::~DirectoryLock() {
  if (file_ >= 0) close(file_);
}

absl::Status CreatePrivateDirectory(const fs::path& path) {
  fs::path partial = path.is_absolute() ? "/" : ".";
  for (const fs::path& name : path.relative_path()) {
    const fs::path parent = std::exchange(partial, partial / name);
    if (mkdir(partial.c_str(), S_IRWXU) == 0) {
      WHORL_RETURN_IF_ERROR(SyncDirectory(parent));
    } else if (errno != EEXIST) {
      return absl::ErrnoToStatus(errno, "cannot create " + path.string());
    }
  }
  return absl::OkStatus();
}

absl::Status SyncDirectory(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (file < 0) return absl::ErrnoToStatus(errno, "cannot open " + path.string());
  const absl::Cleanup closer = [file] { close(file); };
  return absl::ErrnoToStatus(fsync(file) == 0 ? 0 : errno, "cannot sync " + path.string());
}

absl::Status RemoveAll(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  return absl::ErrnoToStatus(error.value(), "cannot remove " + path.string());
}

absl::StatusOr<DataDirectory> DataDirectory::ForWriting(const fs::path& root) {
  WHORL_RETURN_IF_ERROR(CreatePrivateDirectory(root));
  WHORL_ASSIGN_OR_RETURN(DirectoryLock lock, DirectoryLock::Acquire(root));
  return DataDirectory(root, std::move(lock));
}

absl::StatusOr<DataDirectory> DataDirectory::ForReading(const fs::path& root) {
  WHORL_ASSIGN_OR_RETURN(DirectoryLock lock, DirectoryLock::Acquire(root));
  DataDirectory directory(root, std::move(lock));
  if (!directory.has_records()) return absl::NotFoundError(root.string() + " holds no gallery");
  return directory;
}

bool DataDirectory::has_records() const {
  // A dangling link or an unreadable entry counts, so that it is reported and not replaced.
  std::error_code ignored;
  return fs::symlink_status(records(), ignored).type() != fs::file_type::not_found;
}

absl::Status DataDirectory::InstallRecords(
    absl::FunctionRef<absl::Status(const fs::path&)> build) const {
  if (has_records()) {
    return absl::FailedPreconditionError(root_.string() +
                                         " holds a gallery already; name a new directory");
  }
  const fs::path unfinished = root_ / "records.unfinished";
  WHORL_RETURN_IF_ERROR(RemoveAll(unfinished));
  const absl::Cleanup remover = [&unfinished] { RemoveAll(unfinished).IgnoreError(); };
  WHORL_RETURN_IF_ERROR(CreatePrivateDirectory(unfinished));
  WHORL_RETURN_IF_ERROR(build(unfinished));
  WHORL_RETURN_IF_ERROR(SyncDirectory(unfinished));
  if (std::rename(unfinished.c_str(), records().c_str()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot create " + records().string());
  }
  return SyncDirectory(root_);
}

}  // namespace whorl
