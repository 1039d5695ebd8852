#ifndef WHORL_STORAGE_DATA_DIRECTORY_H_
#define WHORL_STORAGE_DATA_DIRECTORY_H_

#include <filesystem>
#include <memory>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace whorl {

// Sole use of a directory for as long as this lives. It leaves no trace on the disk, so a crash
// needs no cleaning up and a refused directory stays untouched.
class DirectoryLock {
 public:
  // NOT_FOUND if there is no such directory; FAILED_PRECONDITION if it is held.
  static absl::StatusOr<DirectoryLock> Acquire(const std::filesystem::path& path);

  DirectoryLock(DirectoryLock&& other) noexcept : file_(std::exchange(other.file_, -1)) {}
  ~DirectoryLock();

 private:
  explicit DirectoryLock(int file) : file_(file) {}

  int file_;
};

// Creates `path` and its missing parents, durably and readable by their owner only.
absl::Status CreatePrivateDirectory(const std::filesystem::path& path);
absl::Status SyncDirectory(const std::filesystem::path& path);
absl::Status RemoveAll(const std::filesystem::path& path);

// A locked data directory: `records` is the database, and `tables` is derived from it.
class DataDirectory {
 public:
  // Creates the directory if it is missing.
  static absl::StatusOr<DataDirectory> ForWriting(const std::filesystem::path& root);
  // NOT_FOUND unless it has records.
  static absl::StatusOr<DataDirectory> ForReading(const std::filesystem::path& root);

  const std::filesystem::path& root() const { return root_; }
  std::filesystem::path records() const { return root_ / "records"; }
  std::filesystem::path tables() const { return root_ / "tables"; }
  bool has_records() const;

  // Has `build` make a database in a folder of its own, which then becomes `records` in one step:
  // after a crash or an error there are either whole records or none. FAILED_PRECONDITION if there
  // are records already.
  absl::Status InstallRecords(
      absl::FunctionRef<absl::Status(const std::filesystem::path&)> build) const;

 private:
  DataDirectory(std::filesystem::path root, DirectoryLock lock)
      : root_(std::move(root)), lock_(std::move(lock)) {}

  std::filesystem::path root_;
  DirectoryLock lock_;
};

}  // namespace whorl

#endif  // WHORL_STORAGE_DATA_DIRECTORY_H_
