#ifndef WHORL_STORAGE_TABLE_FILES_H_
#define WHORL_STORAGE_TABLE_FILES_H_

#include <filesystem>
#include <string>
#include <utility>

#include "core/search/table_store.h"
#include "storage/codec.h"

namespace whorl {

// Keeps each index table as one RocksDB SST file beside the database rather than in it. So a table
// passes through no log, memtable or compaction; erasing it removes it at once; backups leave it
// out; and however it is damaged, the records still open.
class TableFiles : public TableStore {
 public:
  // `codec` outlives this.
  TableFiles(std::filesystem::path folder, const Codec& codec, std::string gallery_id)
      : folder_(std::move(folder)), codec_(codec), gallery_id_(std::move(gallery_id)) {}

  // Removes the files that are unfinished, unreadable or of another gallery.
  absl::StatusOr<std::vector<Table>> List() override;
  absl::Status Save(uint64_t id, std::span<const std::span<const std::byte>> parts) override;
  absl::Status Load(uint64_t id, size_t part, std::span<std::byte> out) override;
  absl::Status Erase(uint64_t id) override;

 private:
  std::filesystem::path PathOf(uint64_t id) const;
  absl::StatusOr<Table> Describe(uint64_t id) const;
  absl::Status Write(const std::filesystem::path& path, uint64_t id,
                     std::span<const std::span<const std::byte>> parts) const;

  const std::filesystem::path folder_;
  const Codec& codec_;
  const std::string gallery_id_;
};

}  // namespace whorl

#endif  // WHORL_STORAGE_TABLE_FILES_H_
