#include "core/index/posting_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

namespace whorl {
namespace {

// A table is sorted in two passes, first by partition and then by bucket, so that each pass
// scatters within the cache.
constexpr int kPartitionBits = 8;
constexpr size_t kPartitions = 1 << kPartitionBits;
constexpr size_t kPrintsPerRun = 256;
// Past a million buckets, real keys repeat so much that more would mostly cost memory.
constexpr int kAmpleBucketBits = 20;

// About one bucket for each posting, up to that.
int BucketBits(size_t postings) {
  const int bits = std::bit_width(postings);
  return std::max({kPartitionBits, std::min(bits - 1, kAmpleBucketBits), bits - 5});
}

struct HashedPosting {
  uint32_t hash;
  Posting posting;
};

// The postings of some consecutive prints, by partition.
class Run {
 public:
  void Fill(const Index& index, const PrintList& prints, size_t first, size_t last) {
    std::vector<IndexEntry> entries;
    std::vector<size_t> ends;
    for (size_t slot = first; slot < last; ++slot) {
      index.AppendEntries(prints[slot], entries);
      ends.push_back(entries.size());
    }
    for (const IndexEntry& entry : entries) ++starts_[PartitionOf(entry.hash) + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());

    postings_.resize(entries.size());
    std::array<uint32_t, kPartitions + 1> next = starts_;
    for (size_t slot = first, k = 0; slot < last; ++slot) {
      for (; k < ends[slot - first]; ++k) {
        const auto [hash, payload] = entries[k];
        postings_[next[PartitionOf(hash)]++] = {hash, static_cast<Posting>(payload << 16 | slot)};
      }
    }
  }

  std::span<const HashedPosting> Partition(size_t partition) const {
    return {postings_.data() + starts_[partition], starts_[partition + 1] - starts_[partition]};
  }

 private:
  static size_t PartitionOf(uint32_t hash) { return hash >> (32 - kPartitionBits); }

  std::array<uint32_t, kPartitions + 1> starts_{};
  BigVector<HashedPosting> postings_;
};

}  // namespace

PostingTable::PostingTable(BigVector<uint32_t> starts, BigVector<Posting> postings,
                           BigVector<uint64_t> filter)
    : starts_(std::move(starts)),
      postings_(std::move(postings)),
      filter_(std::move(filter)),
      shift_(32 - std::countr_zero(starts_.size() - 1)) {}

PostingTable PostingTable::Build(const Index& index, const PrintList& prints, WorkerPool& pool) {
  std::vector<Run> runs((prints.size() + kPrintsPerRun - 1) / kPrintsPerRun);
  pool.ParallelFor(runs.size(), [&](size_t run) {
    const size_t first = run * kPrintsPerRun;
    runs[run].Fill(index, prints, first, std::min(first + kPrintsPerRun, prints.size()));
  });

  std::array<uint32_t, kPartitions + 1> partition_starts{};
  for (size_t partition = 0; partition < kPartitions; ++partition) {
    partition_starts[partition + 1] = partition_starts[partition];
    for (const Run& run : runs) partition_starts[partition + 1] += run.Partition(partition).size();
  }
  const uint32_t total = partition_starts.back();
  const int bits = BucketBits(total);
  BigVector<uint32_t> starts((size_t{1} << bits) + 1);
  BigVector<Posting> postings(total + kPadding);
  BigVector<uint64_t> filter(bits < kAmpleBucketBits ? size_t{1} << kFilterWordBits : 0, 0);
  starts.back() = total;
  std::fill_n(&postings[total], kPadding, 0);

  const size_t buckets_per_partition = size_t{1} << (bits - kPartitionBits);
  pool.ParallelFor(kPartitions, [&](size_t partition) {
    const auto bucket_of = [&](uint32_t hash) {
      return (hash >> (32 - bits)) & (buckets_per_partition - 1);
    };
    std::vector<uint32_t> next(buckets_per_partition);
    for (const Run& run : runs) {
      for (const HashedPosting& entry : run.Partition(partition)) ++next[bucket_of(entry.hash)];
    }
    std::exclusive_scan(next.begin(), next.end(), next.begin(), partition_starts[partition]);
    std::ranges::copy(next, &starts[partition * buckets_per_partition]);
    for (const Run& run : runs) {
      for (const HashedPosting& entry : run.Partition(partition)) {
        postings[next[bucket_of(entry.hash)]++] = entry.posting;
        if (!filter.empty()) filter[FilterWord(entry.hash)] |= FilterBit(entry.hash);
      }
    }
  });
  return {std::move(starts), std::move(postings), std::move(filter)};
}

absl::StatusOr<PostingTable> PostingTable::Restore(BigVector<uint32_t> starts,
                                                   BigVector<Posting> postings, size_t prints) {
  uint16_t last_slot = 0;
  for (const Posting posting : postings) last_slot = std::max(last_slot, SlotOf(posting));
  if (starts.size() <= kPartitions || !std::has_single_bit(starts.size() - 1) ||
      !std::ranges::is_sorted(starts) || starts.back() + kPadding != postings.size() ||
      last_slot >= prints) {
    return absl::DataLossError("a saved index table is malformed");
  }
  return PostingTable(std::move(starts), std::move(postings), {});
}

}  // namespace whorl
