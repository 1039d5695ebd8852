#include "core/index/bit_sampling_index.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/random.h"
#include "core/index/posting_table.h"

namespace whorl {
namespace {

constexpr int kMaxHashFunctions = 255;
constexpr int kMaxBitsPerHash = 32;
// Allowed in the Mated test beyond the request's rotation, for the noise in minutia directions.
constexpr float kDirectionSlackDegrees = 15;
// The cylinder codes' similarity is (1 - Hamming distance / bits) to this power.
constexpr float kSimilarityExponent = 30;

// All of the paper's tables share one PostingTable. A payload is the minutia's number and eight
// more bits of the hash, which tell apart the keys that share a bucket.
IndexEntry EntryOf(int function, uint32_t value, size_t minutia) {
  const uint64_t hash = Mix(static_cast<uint64_t>(function) << 32 | value);
  return {static_cast<uint32_t>(hash >> 32), static_cast<uint16_t>((hash & 0xff00) | minutia)};
}
int MinutiaOf(uint16_t payload) { return payload & 0xff; }
bool HaveSameKey(uint16_t a, uint16_t b) { return (a ^ b) < 0x100; }

// Equation 7, with places taken from each print's centre and the difference wrapped.
class MatedTest {
 public:
  MatedTest(const IndexOptions& index, const QueryOptions& query)
      : max_squared_shift_(index.max_shift_px * index.max_shift_px),
        max_steps_(Radians(index.max_direction_difference_degrees > 0
                               ? index.max_direction_difference_degrees
                               : query.max_rotation_degrees + kDirectionSlackDegrees) /
                   PackedMinutia::kRadiansPerStep) {}

  bool operator()(PackedMinutia a, PackedMinutia b) const {
    const int dx = a.x() - b.x();
    const int dy = a.y() - b.y();
    const auto steps = static_cast<int8_t>(a.direction_steps() - b.direction_steps());
    const bool near = static_cast<float>(dx * dx + dy * dy) <= max_squared_shift_;
    const bool parallel = static_cast<float>(std::abs(steps)) <= max_steps_;
    return near && parallel;
  }

 private:
  float max_squared_shift_;
  float max_steps_;
};

class BitSamplingQuery final : public Query {
 public:
  BitSamplingQuery(PrintView probe, std::vector<IndexEntry> entries, MatedTest mated,
                   CollisionScore score, const IndexOptions& options)
      : probe_(probe.begin(), probe.end()),
        entries_(std::move(entries)),
        mated_(mated),
        score_(score) {
    // A share s of equal bits collides in a share s^bits of the tables.
    for (int collisions = 0; collisions <= kMaxHashFunctions; ++collisions) {
      const float share = static_cast<float>(collisions) / options.hash_functions;
      similarities_.push_back(static_cast<uint32_t>(
          std::ceil(4096 * std::pow(share, kSimilarityExponent / options.bits_per_hash))));
    }
  }

  VoteWork Vote(const PostingTable& table, const PrintList& prints,
                std::span<uint32_t> votes) const override {
    std::ranges::fill(votes, 0);
    VoteWork work{.buckets_read = entries_.size()};
    BestMates best_mates(prints.size(),
                         score_ == CollisionScore::kCount ? 0 : prints.minutia_count());
    for (size_t k = 0; k < entries_.size(); ++k) {
      const auto [hash, payload] = entries_[k];
      const PackedMinutia own = probe_[MinutiaOf(payload)];
      const std::span<const Posting> bucket = table.Bucket(hash);
      work.postings_read += bucket.size();
      for (const Posting posting : bucket) {
        const uint16_t slot = SlotOf(posting);
        const size_t minutia = MinutiaOf(PayloadOf(posting));
        if (!HaveSameKey(payload, PayloadOf(posting)) || minutia >= prints[slot].size()) continue;
        const bool mated = mated_(own, prints[slot][minutia]);
        if (score_ == CollisionScore::kCount) {
          votes[slot] += mated ? 1 : 0;
        } else if (mated) {
          best_mates.Collide(slot, prints.first_minutia(slot) + minutia);
        }
      }
      if (k + 1 == entries_.size() || MinutiaOf(entries_[k + 1].payload) != MinutiaOf(payload)) {
        best_mates.Settle(similarities_, votes);
      }
    }
    return work;
  }

 private:
  // Counts the collisions of one probe minutia with each enrolled minutia.
  class BestMates {
   public:
    BestMates(size_t prints, size_t minutiae) : collisions_(minutiae), most_(prints) {}

    void Collide(uint16_t slot, size_t minutia) {
      touched_.emplace_back(slot, minutia);
      most_[slot] = std::max(most_[slot], ++collisions_[minutia]);
    }

    // Credits each print with its best minutia, and starts afresh.
    void Settle(std::span<const uint32_t> similarities, std::span<uint32_t> votes) {
      for (const auto& [slot, minutia] : touched_) {
        votes[slot] += similarities[std::exchange(most_[slot], 0)];
        collisions_[minutia] = 0;
      }
      touched_.clear();
    }

   private:
    std::vector<uint8_t> collisions_, most_;
    std::vector<std::pair<uint16_t, uint32_t>> touched_;
  };

  std::vector<PackedMinutia> probe_;
  std::vector<IndexEntry> entries_;  // Minutia after minutia.
  MatedTest mated_;
  CollisionScore score_;
  std::vector<uint32_t> similarities_;
};

class BitSamplingIndex final : public Index {
 public:
  BitSamplingIndex(std::unique_ptr<MinutiaCoder> coder, CollisionScore score, IndexOptions options)
      : coder_(std::move(coder)),
        score_(score),
        options_(std::move(options)),
        samplers_(coder_->bits()) {
    Random random(/*seed=*/1);
    std::vector<int> bits(coder_->bits());
    std::ranges::iota(bits, 0);
    for (int function = 0; function < options_.hash_functions; ++function) {
      for (int k = 0; k < options_.bits_per_hash; ++k) {
        std::swap(bits[k], bits[k + random.Below(coder_->bits() - k)]);
        samplers_[bits[k]].push_back({function, 1U << k});
      }
    }
  }

  std::string Signature() const override {
    return absl::StrCat(coder_->Signature(), ", ", options_.hash_functions, " x ",
                        options_.bits_per_hash, " bits, ", options_.min_one_bits, " ones");
  }

  // Algorithm 1.
  void AppendEntries(PrintView print, std::vector<IndexEntry>& entries) const override {
    std::vector<uint16_t> ones;
    std::vector<uint32_t> values;
    for (size_t minutia = 0; minutia < print.size(); ++minutia) {
      ones.clear();
      coder_->AppendOnes(print, minutia, ones);
      values.assign(options_.hash_functions, 0);
      for (const uint16_t bit : ones) {
        for (const Sampler sampler : samplers_[bit]) values[sampler.function] |= sampler.mask;
      }
      for (int function = 0; function < options_.hash_functions; ++function) {
        if (std::popcount(values[function]) >= options_.min_one_bits) {
          entries.push_back(EntryOf(function, values[function], minutia));
        }
      }
    }
  }

  std::unique_ptr<Query> Prepare(PrintView probe, const QueryOptions& options) const override {
    std::vector<IndexEntry> entries;
    AppendEntries(probe, entries);
    return std::make_unique<BitSamplingQuery>(probe, std::move(entries),
                                              MatedTest(options_, options), score_, options_);
  }

 private:
  struct Sampler {
    int function;
    uint32_t mask;
  };

  std::unique_ptr<MinutiaCoder> coder_;
  CollisionScore score_;
  IndexOptions options_;
  // The vectors are sparse, so this lists for each bit the hash functions that sample it.
  std::vector<std::vector<Sampler>> samplers_;
};

absl::Status CheckRange(const char* what, float value, int low, int high) {
  if (value >= static_cast<float>(low) && value <= static_cast<float>(high))
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(what, " is ", value, ", where ", low, " to ", high, " is accepted"));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Index>> MakeBitSamplingIndex(std::unique_ptr<MinutiaCoder> coder,
                                                            CollisionScore score,
                                                            const IndexOptions& options) {
  absl::Status status =
      CheckRange("the number of hash functions", options.hash_functions, 1, kMaxHashFunctions);
  status.Update(CheckRange("the number of bits in a hash", options.bits_per_hash, 1,
                           std::min(kMaxBitsPerHash, coder->bits())));
  status.Update(
      CheckRange("the least number of one bits", options.min_one_bits, 0, options.bits_per_hash));
  status.Update(CheckRange("the largest shift", options.max_shift_px, 1, 2 * kMaxPrintSpan));
  status.Update(CheckRange("the largest direction difference",
                           options.max_direction_difference_degrees, 0, 180));
  if (!status.ok()) return status;
  return std::make_unique<BitSamplingIndex>(std::move(coder), score, options);
}

}  // namespace whorl
