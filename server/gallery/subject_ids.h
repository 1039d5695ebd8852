#ifndef WHORL_SERVER_GALLERY_SUBJECT_IDS_H_
#define WHORL_SERVER_GALLERY_SUBJECT_IDS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "storage/records.h"

namespace whorl {

// Subject ids and their keys, both ways, in about 20 bytes a subject beside the id itself.
// Thread-safe.
class SubjectIds {
 public:
  SubjectIds();

  std::optional<SubjectKey> KeyOf(std::string_view id) const;
  std::optional<std::string> IdOf(SubjectKey key) const;
  size_t size() const;

  // Spares Insert the growing of its tables.
  void Reserve(size_t subjects);

  // False, with nothing changed, if either is taken or `id` is empty or too long.
  bool Insert(SubjectKey key, std::string_view id);
  void Erase(SubjectKey key);

 private:
  static constexpr size_t kPageKeys = 128;
  // Growing one of many small sets keeps readers waiting only briefly.
  static constexpr size_t kShards = 256;

  // The ids of consecutive keys, back to back. An unused key has an empty one.
  struct Page {
    std::string text;
    std::array<uint16_t, kPageKeys + 1> starts{};
  };
  static_assert(kPageKeys * kMaxSubjectIdBytes <= UINT16_MAX);

  // Hashes and compares keys by their ids, so that a set of keys can be searched by id.
  struct ById {
    using is_transparent = void;

    std::string_view Id(std::string_view id) const { return id; }
    std::string_view Id(SubjectKey key) const { return ids->Find(key); }
    size_t operator()(const auto& one) const { return std::hash<std::string_view>()(Id(one)); }
    bool operator()(const auto& a, const auto& b) const { return Id(a) == Id(b); }

    const SubjectIds* ids;
  };

  static size_t ShardOf(std::string_view id);
  std::string_view Find(SubjectKey key) const;
  void Put(SubjectKey key, std::string_view id) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable absl::Mutex mutex_;
  absl::node_hash_map<uint64_t, Page> pages_;
  std::vector<absl::flat_hash_set<SubjectKey, ById, ById>> shards_ ABSL_GUARDED_BY(mutex_);
  size_t size_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_SUBJECT_IDS_H_
