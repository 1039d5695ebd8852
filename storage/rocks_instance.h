#ifndef WHORL_STORAGE_ROCKS_INSTANCE_H_
#define WHORL_STORAGE_ROCKS_INSTANCE_H_

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "storage/layout.h"

namespace rocksdb {
class ColumnFamilyHandle;
class DB;
class Env;
class Status;
}  // namespace rocksdb

namespace whorl {

// RESOURCE_EXHAUSTED for a full disk, DATA_LOSS for damage, and UNAVAILABLE for other faults.
absl::Status FromRocks(const rocksdb::Status& status);

// One open RocksDB with Whorl's columns and tuning.
class RocksInstance {
 public:
  enum class Mode {
    kCreate,
    kWrite,
    kRead,        // Changes no file.
    kReadTruth,   // Likewise, without the derived columns, so that their files may be damaged.
    kReadHeader,  // Likewise, with Column::kMeta only, which every format version has.
  };
  struct Options {
    std::filesystem::path path;
    rocksdb::Env* env = nullptr;  // The real one if null.
    // Told, on any thread, that RocksDB has stopped writing. It does not resume by itself.
    std::function<void()> on_failure = nullptr;
  };

  static absl::StatusOr<std::unique_ptr<RocksInstance>> Open(const Options& options, Mode mode);
  ~RocksInstance();

  rocksdb::DB& db() const { return *db_; }
  rocksdb::ColumnFamilyHandle* operator[](Column column) const {
    return columns_[static_cast<size_t>(column)];
  }

  absl::Status Flush();
  // Empties `column` without reading it. Nothing else may use this instance meanwhile, nor after an
  // error.
  absl::Status Clear(Column column);

 private:
  RocksInstance() = default;

  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> columns_;
};

}  // namespace whorl

#endif  // WHORL_STORAGE_ROCKS_INSTANCE_H_
