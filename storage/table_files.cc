#include "storage/table_files.h"

#include <rocksdb/sst_file_reader.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>

#include <algorithm>
#include <cstring>
#include <system_error>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "storage/data_directory.h"
#include "storage/layout.h"
#include "storage/rocks_instance.h"
#include "storage/stored.pb.h"

namespace whorl {
namespace {

namespace fs = std::filesystem;

// A part is cut into values under PairKey(part, offset), small enough to stay in the CPU's cache
// between being read, checked, decrypted and copied. The manifest sorts after them.
constexpr size_t kChunkBytes = 64 << 10;
constexpr std::string_view kManifestKey = "manifest";

rocksdb::Options FileOptions() {
  rocksdb::BlockBasedTableOptions table;
  table.no_block_cache = true;
  rocksdb::Options options;
  options.compression = rocksdb::kNoCompression;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

std::string PlaceOf(uint64_t id, std::string_view key) {
  return ("table" + NumberKey(id)).append(key);
}

absl::Status Incomplete() { return absl::DataLossError("a saved index table is incomplete"); }

// Reads the values of one file in order.
class Cursor {
 public:
  Cursor(uint64_t id, const Codec& codec) : id_(id), codec_(codec) {}

  absl::Status Open(const fs::path& path, std::string_view first_key) {
    WHORL_RETURN_IF_ERROR(FromRocks(reader_.Open(path)));
    cursor_.reset(reader_.NewIterator({}));
    cursor_->Seek(first_key);
    return absl::OkStatus();
  }

  // The present value, which must have this key. It is good until Next.
  absl::StatusOr<std::string_view> Read(std::string_view key) {
    WHORL_RETURN_IF_ERROR(FromRocks(cursor_->status()));
    if (!cursor_->Valid() || cursor_->key() != key) return Incomplete();
    return codec_.Decode(PlaceOf(id_, key), cursor_->value().ToStringView(), buffer_);
  }

  void Next() { cursor_->Next(); }

 private:
  const uint64_t id_;
  const Codec& codec_;
  rocksdb::SstFileReader reader_{FileOptions()};
  std::unique_ptr<rocksdb::Iterator> cursor_;
  std::string buffer_;
};

}  // namespace

fs::path TableFiles::PathOf(uint64_t id) const {
  return folder_ / absl::StrCat("table-", id, ".sst");
}

absl::StatusOr<std::vector<TableStore::Table>> TableFiles::List() {
  WHORL_RETURN_IF_ERROR(CreatePrivateDirectory(folder_));
  std::vector<Table> tables;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, error)) {
    const fs::path& path = entry.path();
    const std::string stem = path.stem();
    uint64_t id = 0;
    if (!stem.starts_with("table-") || !absl::SimpleAtoi(stem.substr(6), &id)) continue;
    absl::StatusOr<Table> table = path == PathOf(id) ? Describe(id) : Incomplete();
    if (table.ok()) {
      tables.push_back(*std::move(table));
    } else {
      WHORL_RETURN_IF_ERROR(RemoveAll(path));
    }
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot list " + folder_.string());
  std::ranges::sort(tables, {}, &Table::id);
  return tables;
}

absl::StatusOr<TableStore::Table> TableFiles::Describe(uint64_t id) const {
  Cursor cursor(id, codec_);
  WHORL_RETURN_IF_ERROR(cursor.Open(PathOf(id), kManifestKey));
  WHORL_ASSIGN_OR_RETURN(const std::string_view bytes, cursor.Read(kManifestKey));
  stored::TableManifest manifest;
  if (!manifest.ParseFromString(std::string(bytes)) || manifest.gallery_id() != gallery_id_) {
    return Incomplete();
  }
  return Table{id, {manifest.part_bytes().begin(), manifest.part_bytes().end()}};
}

absl::Status TableFiles::Save(uint64_t id, std::span<const std::span<const std::byte>> parts) {
  WHORL_RETURN_IF_ERROR(CreatePrivateDirectory(folder_));
  const fs::path unfinished = PathOf(id).replace_extension("unfinished");
  absl::Status status = Write(unfinished, id, parts);
  if (status.ok()) {
    std::error_code error;
    fs::rename(unfinished, PathOf(id), error);
    status = absl::ErrnoToStatus(error.value(), "cannot rename " + unfinished.string());
  }
  if (!status.ok()) RemoveAll(unfinished).IgnoreError();
  return status;
}

absl::Status TableFiles::Write(const fs::path& path, uint64_t id,
                               std::span<const std::span<const std::byte>> parts) const {
  // Writing back as it goes keeps one large sync from stalling those of the log.
  rocksdb::EnvOptions file_options;
  file_options.bytes_per_sync = 4 << 20;
  rocksdb::SstFileWriter writer(file_options, FileOptions(), nullptr,
                                /*invalidate_page_cache=*/false);
  WHORL_RETURN_IF_ERROR(FromRocks(writer.Open(path)));
  std::string buffer;
  const auto put = [&](std::string_view key, std::string_view value) {
    return FromRocks(writer.Put(key, codec_.Encode(PlaceOf(id, key), value, buffer)));
  };
  stored::TableManifest manifest;
  manifest.set_gallery_id(gallery_id_);
  for (size_t part = 0; part < parts.size(); ++part) {
    const std::string_view bytes(reinterpret_cast<const char*>(parts[part].data()),
                                 parts[part].size());
    for (size_t offset = 0; offset < bytes.size(); offset += kChunkBytes) {
      WHORL_RETURN_IF_ERROR(put(PairKey(part, offset), bytes.substr(offset, kChunkBytes)));
    }
    manifest.add_part_bytes(bytes.size());
  }
  WHORL_RETURN_IF_ERROR(put(kManifestKey, manifest.SerializeAsString()));
  return FromRocks(writer.Finish());
}

absl::Status TableFiles::Load(uint64_t id, size_t part, std::span<std::byte> out) {
  Cursor cursor(id, codec_);
  WHORL_RETURN_IF_ERROR(cursor.Open(PathOf(id), PairKey(part, 0)));
  for (size_t offset = 0; offset < out.size(); offset += kChunkBytes, cursor.Next()) {
    WHORL_ASSIGN_OR_RETURN(const std::string_view chunk, cursor.Read(PairKey(part, offset)));
    if (chunk.size() != std::min(kChunkBytes, out.size() - offset)) return Incomplete();
    std::memcpy(&out[offset], chunk.data(), chunk.size());
  }
  return absl::OkStatus();
}

absl::Status TableFiles::Erase(uint64_t id) {
  WHORL_RETURN_IF_ERROR(RemoveAll(PathOf(id)));
  return SyncDirectory(folder_);
}

}  // namespace whorl
