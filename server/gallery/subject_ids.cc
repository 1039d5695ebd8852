#include "server/gallery/subject_ids.h"

#include "absl/hash/hash.h"

namespace whorl {

SubjectIds::SubjectIds() {
  for (size_t i = 0; i < kShards; ++i) shards_.emplace_back(0, ById{this}, ById{this});
}

std::optional<SubjectKey> SubjectIds::KeyOf(std::string_view id) const {
  absl::ReaderMutexLock lock(&mutex_);
  const auto& shard = shards_[ShardOf(id)];
  const auto found = shard.find(id);
  return found == shard.end() ? std::nullopt : std::optional(*found);
}

std::optional<std::string> SubjectIds::IdOf(SubjectKey key) const {
  absl::ReaderMutexLock lock(&mutex_);
  const std::string_view id = Find(key);
  return id.empty() ? std::nullopt : std::optional<std::string>(id);
}

size_t SubjectIds::size() const {
  absl::ReaderMutexLock lock(&mutex_);
  return size_;
}

void SubjectIds::Reserve(size_t subjects) {
  absl::MutexLock lock(&mutex_);
  for (auto& shard : shards_) shard.reserve(subjects / kShards);
}

bool SubjectIds::Insert(SubjectKey key, std::string_view id) {
  if (id.empty() || id.size() > kMaxSubjectIdBytes) return false;
  absl::MutexLock lock(&mutex_);
  auto& shard = shards_[ShardOf(id)];
  if (!Find(key).empty() || shard.contains(id)) return false;
  Put(key, id);
  shard.insert(key);
  ++size_;
  return true;
}

void SubjectIds::Erase(SubjectKey key) {
  absl::MutexLock lock(&mutex_);
  const std::string_view id = Find(key);
  if (id.empty()) return;
  shards_[ShardOf(id)].erase(key);
  Put(key, "");
  --size_;
}

size_t SubjectIds::ShardOf(std::string_view id) { return absl::HashOf(id) % kShards; }

std::string_view SubjectIds::Find(SubjectKey key) const {
  const auto found = pages_.find(key / kPageKeys);
  if (found == pages_.end()) return {};
  const Page& page = found->second;
  const size_t slot = key % kPageKeys;
  return {&page.text[page.starts[slot]], &page.text[page.starts[slot + 1]]};
}

void SubjectIds::Put(SubjectKey key, std::string_view id) {
  Page& page = pages_[key / kPageKeys];
  const size_t slot = key % kPageKeys;
  const size_t old_size = page.starts[slot + 1] - page.starts[slot];
  page.text.replace(page.starts[slot], old_size, id);
  for (size_t later = slot + 1; later <= kPageKeys; ++later) {
    page.starts[later] += id.size() - old_size;
  }
  if (page.text.empty()) {
    pages_.erase(key / kPageKeys);
  } else if (id.empty() || slot + 1 == kPageKeys) {
    page.text.shrink_to_fit();
  }
}

}  // namespace whorl
