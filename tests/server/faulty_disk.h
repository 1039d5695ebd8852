#ifndef WHORL_TESTS_SERVER_FAULTY_DISK_H_
#define WHORL_TESTS_SERVER_FAULTY_DISK_H_

#include <memory>

#include "core/base/random.h"

namespace rocksdb {
class Env;
}  // namespace rocksdb

namespace whorl::test {

// Stands between RocksDB and the real disk, and knows what has been synced. Thread-safe.
class FaultyDisk {
 public:
  enum class Fault {
    kNone,
    kFull,        // Nothing can be appended.
    kFailedSync,  // Appending works, and syncing does not.
    kNoPower,     // Nothing can be changed.
  };

  FaultyDisk();
  ~FaultyDisk();

  rocksdb::Env* env() const { return env_.get(); }

  void Set(Fault fault);
  // Cuts the power during one of the next changes, so that a cut can fall between any two.
  void CutPowerAfter(int changes);
  bool has_power() const;

  // Once RocksDB is closed: forgets what was not synced, as a disk may, and restores the power. A
  // file keeps none, some or all of its unsynced end; a name lasts only if its directory was
  // synced.
  void Reboot(Random& random);
  int bytes_lost() const;

 private:
  class FileSystem;

  std::shared_ptr<FileSystem> files_;
  std::unique_ptr<rocksdb::Env> env_;
};

}  // namespace whorl::test

#endif  // WHORL_TESTS_SERVER_FAULTY_DISK_H_
