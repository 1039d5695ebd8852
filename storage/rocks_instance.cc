#include "storage/rocks_instance.h"

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/env.h>
#include <rocksdb/file_checksum.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/listener.h>
#include <rocksdb/table.h>

#include <string>
#include <utility>

#include "core/base/status_macros.h"

namespace whorl {
namespace {

// Searches never come here and new keys ascend, so that files move down the levels without being
// rewritten. Small buffers therefore cost little, and leave the memory to the index.
constexpr size_t kMemtableBytes = 8 << 20;
constexpr size_t kBlockCacheBytes = 4 << 20;

class FailureListener : public rocksdb::EventListener {
 public:
  explicit FailureListener(std::function<void()> on_failure) : on_failure_(std::move(on_failure)) {}

  void OnBackgroundError(rocksdb::BackgroundErrorReason /*reason*/,
                         rocksdb::Status* /*error*/) override {
    on_failure_();
  }

  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*error*/,
                            bool* auto_recovery) override {
    *auto_recovery = false;
  }

 private:
  const std::function<void()> on_failure_;
};

// RocksDB 7.8 aborts when it writes to its own log file after a write there has failed, as on a
// full disk. Every error also reaches a caller or the listener.
class NoLog : public rocksdb::Logger {
 public:
  NoLog() : Logger(rocksdb::HEADER_LEVEL) {}

  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

rocksdb::DBOptions DatabaseOptions(const RocksInstance::Options& options, bool create) {
  rocksdb::DBOptions db;
  if (options.env != nullptr) db.env = options.env;
  db.create_if_missing = create;
  db.create_missing_column_families = true;
  // Flushing all columns together lets the log go at once, which bounds the replay after a crash.
  db.atomic_flush = true;
  db.max_total_wal_size = 4 * kMemtableBytes;
  db.max_open_files = 512;
  db.max_manifest_file_size = 16 << 20;
  db.max_bgerror_resume_count = 0;
  // Lets a backup notice that it is copying a damaged file.
  db.file_checksum_gen_factory = rocksdb::GetFileChecksumGenCrc32cFactory();
  db.info_log = std::make_shared<NoLog>();
  db.stats_dump_period_sec = 0;
  db.stats_persist_period_sec = 0;
  if (options.on_failure) {
    db.listeners.push_back(std::make_shared<FailureListener>(options.on_failure));
  }
  return db;
}

rocksdb::ColumnFamilyOptions ColumnOptions(Column column,
                                           const std::shared_ptr<rocksdb::Cache>& cache) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = cache;
  table.block_size = 16 << 10;
  // Nearly every receipt that is looked for is not there.
  if (column == Column::kReceipts) table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));

  rocksdb::ColumnFamilyOptions options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.write_buffer_size = kMemtableBytes;
  options.arena_block_size = 256 << 10;
  options.level_compaction_dynamic_level_bytes = true;
  // Minutiae hardly compress, and ciphertext not at all.
  options.compression = rocksdb::kNoCompression;
  return options;
}

size_t ColumnCount(RocksInstance::Mode mode) {
  if (mode == RocksInstance::Mode::kReadHeader) return 1;
  if (mode == RocksInstance::Mode::kReadTruth) return static_cast<size_t>(Column::kSignatures);
  return kColumnNames.size();
}

}  // namespace

absl::Status FromRocks(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  if (status.IsNoSpace()) {
    return absl::ResourceExhaustedError("the disk is full: " + status.ToString());
  }
  if (status.IsCorruption()) {
    return absl::DataLossError("stored data is damaged: " + status.ToString());
  }
  return absl::UnavailableError("storage failed: " + status.ToString());
}

absl::StatusOr<std::unique_ptr<RocksInstance>> RocksInstance::Open(const Options& options,
                                                                   Mode mode) {
  const std::shared_ptr<rocksdb::Cache> cache = rocksdb::NewLRUCache(kBlockCacheBytes, 2);
  std::vector<rocksdb::ColumnFamilyDescriptor> columns;
  for (size_t i = 0; i < ColumnCount(mode); ++i) {
    columns.emplace_back(std::string(kColumnNames[i]),
                         ColumnOptions(static_cast<Column>(i), cache));
  }
  const rocksdb::DBOptions db_options = DatabaseOptions(options, mode == Mode::kCreate);
  std::unique_ptr<RocksInstance> instance(new RocksInstance);
  rocksdb::DB* db = nullptr;
  WHORL_RETURN_IF_ERROR(
      FromRocks(mode == Mode::kCreate || mode == Mode::kWrite
                    ? rocksdb::DB::Open(db_options, options.path, columns, &instance->columns_, &db)
                    : rocksdb::DB::OpenForReadOnly(db_options, options.path, columns,
                                                   &instance->columns_, &db)));
  instance->db_.reset(db);
  return instance;
}

RocksInstance::~RocksInstance() {
  for (rocksdb::ColumnFamilyHandle* column : columns_) delete column;
}

absl::Status RocksInstance::Flush() { return FromRocks(db_->Flush({}, columns_)); }

absl::Status RocksInstance::Clear(Column column) {
  rocksdb::ColumnFamilyHandle*& handle = columns_[static_cast<size_t>(column)];
  rocksdb::ColumnFamilyDescriptor descriptor;
  WHORL_RETURN_IF_ERROR(FromRocks(handle->GetDescriptor(&descriptor)));
  WHORL_RETURN_IF_ERROR(FromRocks(db_->DropColumnFamily(handle)));
  delete std::exchange(handle, nullptr);
  return FromRocks(db_->CreateColumnFamily(descriptor.options, descriptor.name, &handle));
}

}  // namespace whorl
