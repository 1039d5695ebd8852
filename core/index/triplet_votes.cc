#include "core/index/triplet_votes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/index/posting_table.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/index/triplet_votes.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A hit, and a print's vote, is a weight above a placement of the probe: its rotation, and the y
// and x of its centre, in 7 bits each that wrap around.
constexpr uint32_t kFieldMask = 127;
constexpr uint32_t kWeightShift = 21;
constexpr uint32_t kWeightMask = ~0U << kWeightShift;
constexpr uint32_t kEachField = 1 | 1 << 7 | 1 << 14;
constexpr float kPlacementStepPx = kPoseStepPx / 4;
// Placements agree if each field differs by less than 8: 22 degrees, or 32 pixels.
constexpr uint32_t kAgreementBias = 8 * kEachField;
constexpr uint32_t kDisagreementBits = (kFieldMask & ~15U) * kEachField;

// A hit's weight is its log likelihood ratio, in these units, less that of a worthless hit.
constexpr float kWeightPerDoubling = 4;
constexpr float kWorthlessDoublings = 1;
constexpr uint32_t kMostWeight = 63;
// Leaves room for one more hit below the sign bit.
constexpr uint32_t kMostVoteWeight = (1023 - kMostWeight) << kWeightShift;
// What each hit that disagrees takes from a vote.
constexpr uint32_t kDoubt = 2 << kWeightShift;
// Stand in for the prints that a small table lacks to tell how rare a key is.
constexpr float kPriorPrints = 8192;
constexpr float kPriorPostings = 4;
// The postings to read, rarest and likeliest first.
constexpr float kPostingsPerPrint = 2.5F;

constexpr float kLog2OddsPerDoubling = 18;

constexpr size_t kReadAhead = 4;
constexpr size_t kPageBatch = 32;
constexpr uint32_t kHitBatch = 256;

struct Read {
  const Posting* postings;
  uint32_t count;
  uint16_t lookup_weight;
  uint32_t lookup;
};

float RoughLog2(float x) { return static_cast<float>(std::bit_cast<int32_t>(x)) * 0x1p-23F - 127; }

class TripletQuery final : public Query {
 public:
  TripletQuery(const std::vector<TripletLookup>& lookups, const QueryOptions& options)
      : effort_(options.effort),
        max_rotation_steps_(static_cast<int32_t>(options.max_rotation_degrees / 360 * 128) + 6) {
    for (const auto& [hash, chance, pose] : lookups) {
      hashes_.push_back(hash);
      log_chances_.push_back(std::log2(chance));
      // The probe's centre, as seen from the triangle.
      const float heading = std::rint(pose.heading_turns * 128);
      const float cos = std::cos(heading * kPi / 64) / kPlacementStepPx;
      const float sin = std::sin(heading * kPi / 64) / kPlacementStepPx;
      views_.push_back({-pose.x * cos - pose.y * sin, pose.x * sin - pose.y * cos,
                        static_cast<int32_t>(heading)});
    }
  }

  VoteWork Vote(const PostingTable& table, const PrintList& prints,
                std::span<uint32_t> votes) const override {
    const std::vector<Read> reads = ChooseReads(table, prints.size());
    std::ranges::fill(votes, 0);
    VoteWork work{.buckets_read = reads.size()};
    for (size_t k = 0; k < reads.size(); ++k) {
      if (k % kPageBatch == 0) {
        // Each bucket is on a page of its own, and misses of the TLB overlap only if they are
        // close.
        for (size_t far = k + kPageBatch; far < std::min(k + 2 * kPageBatch, reads.size()); ++far) {
          __builtin_prefetch(reads[far].postings, 0, 1);
        }
      }
      if (k + kReadAhead < reads.size()) Prefetch(reads[k + kReadAhead]);
      work.postings_read += reads[k].count;
      Tally(reads[k], votes.data());
    }
    return work;
  }

  Hint HintOf(uint32_t vote) const override {
    const auto px = [&](int shift) {
      return static_cast<int8_t>(vote >> shift << 1) * (kPlacementStepPx / 2);
    };
    return {{static_cast<uint8_t>(vote >> 14 << 1), px(0), px(7)},
            kLog2OddsPerDoubling * std::log2(static_cast<float>(vote >> kWeightShift) + 1)};
  }

 private:
  using IntTag = hn::CappedTag<int32_t, PostingTable::kPadding>;
  using FloatTag = hn::RebindToFloat<IntTag>;
  using Ints = hn::Vec<IntTag>;
  using Floats = hn::Vec<FloatTag>;
  static constexpr IntTag kInts{};
  static constexpr FloatTag kFloats{};

  struct View {
    float ahead, aside;  // In placement steps.
    int32_t heading;     // In 128ths of a turn.
  };

  // The buckets that tell most for their size, as many as the budget allows, in their given order.
  std::vector<Read> ChooseReads(const PostingTable& table, size_t prints) const {
    const float gallery = static_cast<float>(prints) + kPriorPrints;
    const float rarest = RoughLog2(gallery) - kWorthlessDoublings;
    std::vector<Read> reads(hashes_.size());
    std::array<uint64_t, kMostWeight + 1> postings_by_weight{};
    for (size_t k = 0; k < hashes_.size(); ++k) {
      if (k + 32 < hashes_.size()) table.PrefetchBucketStart(hashes_[k + 32]);
      const std::span<const Posting> bucket = table.Bucket(hashes_[k]);
      const float doublings =
          log_chances_[k] + rarest - RoughLog2(static_cast<float>(bucket.size()) + kPriorPostings);
      const auto weight = static_cast<uint16_t>(
          std::clamp(static_cast<int>(doublings * kWeightPerDoubling), 1, int{kMostWeight}));
      reads[k] = {bucket.data(), static_cast<uint32_t>(bucket.size()), weight,
                  static_cast<uint32_t>(k)};
      postings_by_weight[weight] += bucket.size();
    }

    auto budget = static_cast<int64_t>(kPostingsPerPrint * effort_ * gallery);
    uint32_t last_weight = kMostWeight;
    while (last_weight > 1 && budget > static_cast<int64_t>(postings_by_weight[last_weight])) {
      budget -= static_cast<int64_t>(postings_by_weight[last_weight--]);
    }
    size_t kept = 0;
    for (const Read read : reads) {
      reads[kept] = read;
      const bool is_last = read.lookup_weight == last_weight && budget > 0;
      budget -= is_last ? read.count : 0;
      kept +=
          static_cast<size_t>((read.count > 0) & ((read.lookup_weight > last_weight) | is_last));
    }
    reads.resize(kept);
    return reads;
  }

  // Unless this is inlined, GCC may drop it as having no effect.
  HWY_INLINE static void Prefetch(const Read& read) {
    const uint32_t count = std::min(read.count, 256U);
    for (uint32_t k = 0; k < count + 15; k += 16) __builtin_prefetch(read.postings + k);
  }

  static Ints All(uint32_t bits) { return hn::Set(kInts, static_cast<int32_t>(bits)); }

  // sin(pi * x / 2^31), from two parabolas.
  static Floats Sine(Ints x) {
    const Floats half_turns = hn::ConvertTo(kFloats, x) * hn::Set(kFloats, 0x1p-31F);
    const Floats rough = hn::NegMulAdd(half_turns, hn::Abs(half_turns), half_turns);
    return rough * hn::MulAdd(hn::Abs(rough), hn::Set(kFloats, 3.6F), hn::Set(kFloats, 3.1F));
  }

  Ints Hits(Ints postings, View view, uint32_t weight) const {
    const Ints heading = postings & All(~0U << 26);
    const Floats sin = Sine(heading);
    const Floats cos = Sine(heading + All(1U << 30));
    const Floats ahead = hn::Set(kFloats, view.ahead);
    const Floats aside = hn::Set(kFloats, view.aside);
    // Adding this leaves the nearest integer in a float's lowest bits.
    const Floats whole = hn::Set(kFloats, 0x1.8p23F);
    // Each place is shifted down to its own bits, times four.
    const Ints x = hn::BitCast(kInts, hn::MulSub(ahead, cos, aside * sin) + whole) +
                   (hn::ShiftRight<14>(postings) & All(31 << 2));
    const Ints y = hn::BitCast(kInts, hn::MulAdd(ahead, sin, aside * cos) + whole) +
                   (hn::ShiftRight<19>(postings) & All(31 << 2));
    const Ints rotation =
        hn::ShiftRight<25>(heading - All(static_cast<uint32_t>(view.heading) << 25));
    const Ints field = All(kFieldMask);
    const Ints hits = All(weight << kWeightShift) | hn::ShiftLeft<14>(rotation & field) |
                      hn::ShiftLeft<7>(y & field) | (x & field);
    return hn::IfThenZeroElse(hn::Abs(rotation) > hn::Set(kInts, max_rotation_steps_), hits);
  }

  // A print's vote is its one running guess at the probe's placement, so all votes stay in the
  // cache. A hit that agrees adds its weight and moves the guess half way: far enough to follow the
  // skin as it stretches, and not so far that one chance hit loses the mate. One that disagrees,
  // as nearly all do, wears the guess down, and replaces it once it weighs more.
  static uint32_t Revised(uint32_t guess, uint32_t hit) {
    const uint32_t gap = hit - guess + kAgreementBias;
    if ((gap & kDisagreementBits) != 0) [[likely]] {
      return std::max(static_cast<int32_t>(guess - kDoubt), static_cast<int32_t>(hit));
    }
    const uint32_t half_gap = (gap >> 1 & 7 * kEachField) - 4 * kEachField;
    return std::min(guess & kWeightMask, kMostVoteWeight) + (hit & kWeightMask) +
           ((guess + half_gap) & ~kWeightMask);
  }

  // The votes are revised one by one, which is quicker than gathering and scattering vectors.
  void Tally(const Read& read, uint32_t* HWY_RESTRICT votes) const {
    const View view = views_[read.lookup];
    HWY_ALIGN std::array<int32_t, kHitBatch> hits;
    for (uint32_t done = 0; done < read.count; done += kHitBatch) {
      const Posting* const postings = read.postings + done;
      const uint32_t count = std::min(read.count - done, kHitBatch);
      for (uint32_t k = 0; k < count; k += hn::Lanes(kInts)) {
        const Ints some = hn::LoadU(kInts, reinterpret_cast<const int32_t*>(postings + k));
        hn::Store(Hits(some, view, read.lookup_weight), kInts, &hits[k]);
      }
      for (uint32_t k = 0; k < count; ++k) {
        uint32_t& vote = votes[SlotOf(postings[k])];
        vote = Revised(vote, hits[k]);
      }
    }
  }

  std::vector<uint32_t> hashes_;
  std::vector<float> log_chances_;
  std::vector<View> views_;
  float effort_;
  int32_t max_rotation_steps_;
};

}  // namespace

std::unique_ptr<Query> MakeTripletQuery(const std::vector<TripletLookup>& lookups,
                                        const QueryOptions& options) {
  return std::make_unique<TripletQuery>(lookups, options);
}

}  // namespace whorl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl {

HWY_EXPORT(MakeTripletQuery);

std::unique_ptr<Query> MakeTripletQuery(const std::vector<TripletLookup>& lookups,
                                        const QueryOptions& options) {
  return HWY_DYNAMIC_DISPATCH(MakeTripletQuery)(lookups, options);
}

}  // namespace whorl
#endif
