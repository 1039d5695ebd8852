#ifndef WHORL_CORE_INDEX_POSTING_TABLE_H_
#define WHORL_CORE_INDEX_POSTING_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "core/base/big_vector.h"
#include "core/base/worker_pool.h"
#include "core/index/index.h"
#include "core/minutiae/print_list.h"

namespace whorl {

// A print's slot in the low half, and the index's payload in the high half.
using Posting = uint32_t;

constexpr uint16_t SlotOf(Posting posting) { return static_cast<uint16_t>(posting); }
constexpr uint16_t PayloadOf(Posting posting) { return posting >> 16; }

// An immutable hash table in two flat arrays: the postings, bucket after bucket, and where each
// bucket starts. It keeps no keys, so a bucket may also hold some postings of other keys.
class PostingTable {
 public:
  static constexpr size_t kMaxPrints = 1 << 16;
  // Vector code may read this many postings past the end of any bucket.
  static constexpr size_t kPadding = 16;

  static PostingTable Build(const Index& index, const PrintList& prints, WorkerPool& pool);

  // Takes back the two arrays of a table of `prints` prints. DATA_LOSS if they are not that.
  static absl::StatusOr<PostingTable> Restore(BigVector<uint32_t> starts,
                                              BigVector<Posting> postings, size_t prints);

  // In ascending order of slot.
  std::span<const Posting> Bucket(uint32_t hash) const {
    if (!filter_.empty() && (filter_[FilterWord(hash)] & FilterBit(hash)) == 0) return {};
    const uint32_t* const start = &starts_[hash >> shift_];
    return {postings_.data() + start[0], start[1] - start[0]};
  }
  void PrefetchBucketStart(uint32_t hash) const { __builtin_prefetch(&starts_[hash >> shift_]); }

  std::span<const uint32_t> starts() const { return starts_; }
  std::span<const Posting> postings() const { return postings_; }
  size_t memory_bytes() const {
    return starts().size_bytes() + postings().size_bytes() + std::span(filter_).size_bytes();
  }

 private:
  static constexpr int kFilterWordBits = 16;
  static size_t FilterWord(uint32_t hash) { return hash >> (32 - kFilterWordBits); }
  static uint64_t FilterBit(uint32_t hash) { return uint64_t{1} << (hash % 64); }

  PostingTable(BigVector<uint32_t> starts, BigVector<Posting> postings, BigVector<uint64_t> filter);

  BigVector<uint32_t> starts_;
  BigVector<Posting> postings_;
  // With few buckets, most keys that are absent would meet another key's postings, and those would
  // drown the votes. So a small table also notes its hashes here.
  BigVector<uint64_t> filter_;
  int shift_;
};

}  // namespace whorl

#endif  // WHORL_CORE_INDEX_POSTING_TABLE_H_
