#include "tests/server/faulty_disk.h"

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace whorl::test {

namespace fs = std::filesystem;
using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

// The database has one directory, so a sync of any is a sync of all names.
class FaultyDisk::FileSystem : public rocksdb::FileSystemWrapper {
 public:
  FileSystem() : FileSystemWrapper(Default()) {}

  const char* Name() const override { return "FaultyDisk"; }

  IOStatus NewWritableFile(const std::string& name, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file,
                           IODebugContext* debug) override {
    return Change(Fault::kNoPower, [&] {
      RememberName(name);
      IOStatus status = target()->NewWritableFile(name, options, file, debug);
      if (status.ok()) *file = std::make_unique<File>(std::move(*file), name, *this);
      synced_bytes[name] = 0;
      return status;
    });
  }

  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      IODebugContext* debug) override {
    return Change(Fault::kNoPower, [&] {
      RememberName(to);
      synced_bytes.erase(to);
      if (const auto entry = synced_bytes.extract(from)) synced_bytes[to] = entry.mapped();
      return target()->RenameFile(from, to, options, debug);
    });
  }

  IOStatus DeleteFile(const std::string& name, const IOOptions& options,
                      IODebugContext* debug) override {
    return Change(Fault::kNoPower, [&] { return target()->DeleteFile(name, options, debug); });
  }

  IOStatus NewDirectory(const std::string& /*name*/, const IOOptions& /*options*/,
                        std::unique_ptr<rocksdb::FSDirectory>* directory,
                        IODebugContext* /*debug*/) override {
    *directory = std::make_unique<Directory>(*this);
    return IOStatus::OK();
  }

  mutable std::mutex mutex;
  Fault fault = Fault::kNone;
  int changes_until_cut = 0;
  int bytes_lost = 0;
  std::map<std::string, size_t> synced_bytes;
  // What each name that is not synced held before.
  std::map<std::string, std::optional<std::string>> unsynced_names;

 private:
  class File : public rocksdb::FSWritableFileOwnerWrapper {
   public:
    File(std::unique_ptr<FSWritableFile> file, std::string name, FileSystem& disk)
        : FSWritableFileOwnerWrapper(std::move(file)), name_(std::move(name)), disk_(disk) {}

    using FSWritableFileOwnerWrapper::Append;
    IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                    IODebugContext* debug) override {
      return disk_.Change(Fault::kFull, [&] { return target()->Append(data, options, debug); });
    }

    IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
      return disk_.Change(Fault::kFailedSync, [&] {
        disk_.synced_bytes[name_] = GetFileSize(options, debug);
        return IOStatus::OK();
      });
    }

    IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override {
      return Sync(options, debug);
    }

   private:
    const std::string name_;
    FileSystem& disk_;
  };

  class Directory : public rocksdb::FSDirectory {
   public:
    explicit Directory(FileSystem& disk) : disk_(disk) {}

    IOStatus Fsync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return disk_.Change(Fault::kFailedSync, [&] {
        disk_.unsynced_names.clear();
        return IOStatus::OK();
      });
    }

    IOStatus Close(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return IOStatus::OK();
    }

   private:
    FileSystem& disk_;
  };

  // Makes a change that `obstacle`, or a lack of power, prevents.
  template <typename Action>
  IOStatus Change(Fault obstacle, const Action& action) {
    const std::scoped_lock lock(mutex);
    if (changes_until_cut == 1) fault = Fault::kNoPower;
    if (changes_until_cut > 0) --changes_until_cut;
    if (fault != obstacle && fault != Fault::kNoPower) return action();
    return fault == Fault::kFull ? IOStatus::NoSpace("simulated") : IOStatus::IOError("simulated");
  }

  void RememberName(const std::string& name) {
    if (unsynced_names.contains(name)) return;
    std::optional<std::string>& before = unsynced_names[name];
    if (std::ifstream file(name); file)
      before.emplace(std::istreambuf_iterator(file.rdbuf()), std::istreambuf_iterator<char>());
  }
};

FaultyDisk::FaultyDisk()
    : files_(std::make_shared<FileSystem>()), env_(rocksdb::NewCompositeEnv(files_)) {}

FaultyDisk::~FaultyDisk() = default;

void FaultyDisk::Set(Fault fault) {
  const std::scoped_lock lock(files_->mutex);
  files_->fault = fault;
}

void FaultyDisk::CutPowerAfter(int changes) {
  const std::scoped_lock lock(files_->mutex);
  files_->changes_until_cut = changes + 1;
}

bool FaultyDisk::has_power() const {
  const std::scoped_lock lock(files_->mutex);
  return files_->fault != Fault::kNoPower;
}

int FaultyDisk::bytes_lost() const {
  const std::scoped_lock lock(files_->mutex);
  return files_->bytes_lost;
}

void FaultyDisk::Reboot(Random& random) {
  const std::scoped_lock lock(files_->mutex);
  for (const auto& [name, synced] : std::exchange(files_->synced_bytes, {})) {
    if (!fs::exists(name)) continue;
    const auto unsynced = static_cast<int>(fs::file_size(name) - synced);
    const int kept = std::array{0, random.Below(unsynced + 1), unsynced}[random.Below(3)];
    fs::resize_file(name, synced + kept);
    files_->bytes_lost += unsynced - kept;
  }
  for (const auto& [name, before] : std::exchange(files_->unsynced_names, {})) {
    fs::remove(name);
    if (before) std::ofstream(name) << *before;
  }
  files_->fault = Fault::kNone;
  files_->changes_until_cut = 0;
}

}  // namespace whorl::test
