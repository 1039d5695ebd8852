#include "core/index/index.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "core/index/codebook.h"
#include "core/index/minutia_disk.h"
#include "core/index/posting_table.h"
#include "core/search/leaders.h"
#include "tests/core/prints.h"
#include "tests/support/testing.h"

namespace whorl::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

class IndexedPrints {
 public:
  static constexpr int kFingers = 300;

  explicit IndexedPrints(const IndexOptions& options)
      : index(Index::Create(options).value()),
        prints(Gallery()),
        table(PostingTable::Build(*index, prints, WorkerPool::Shared())) {}

  std::vector<uint32_t> Votes(const Print& probe, const QueryOptions& options = {}) const {
    std::vector<uint32_t> votes(prints.size());
    index->Prepare(probe.view(), options)->Vote(table, prints, votes);
    return votes;
  }

  // How many of 30 new impressions find their finger among the three best.
  int Found(float turn_degrees, const QueryOptions& options = {}) const {
    int found = 0;
    for (int finger = 0; finger < 30; ++finger) {
      const auto votes = Votes(Turned(SynthesizePrint(finger, 2), turn_degrees), options);
      const auto rank =
          std::ranges::count_if(votes, [&](uint32_t v) { return v >= votes[finger]; });
      found += rank <= 3 ? 1 : 0;
    }
    return found;
  }

  const std::unique_ptr<Index> index;
  const PrintList prints;
  const PostingTable table;

 private:
  static PrintList Gallery() {
    PrintList prints;
    for (int finger = 0; finger < kFingers; ++finger)
      prints.Append(SynthesizePrint(finger, 1).view());
    return prints;
  }
};

class EachIndex : public ::testing::TestWithParam<std::string_view> {
 protected:
  IndexOptions options_ = {.name = std::string(GetParam()), .codebook = ""};
};

INSTANTIATE_TEST_SUITE_P(, EachIndex, ::testing::ValuesIn(kIndexNames),
                         [](const auto& info) { return std::string(info.param); });

TEST_P(EachIndex, FindsMatesAtAnyRotationThatIsAllowed) {
  const IndexedPrints gallery(options_);
  for (const float degrees : {0, 47, 180}) EXPECT_GE(gallery.Found(degrees), 22) << degrees;
  EXPECT_GE(gallery.Found(0, {.max_rotation_degrees = 60}), 25);
  EXPECT_LE(gallery.Found(180, {.max_rotation_degrees = 60}), 3);
}

TEST_P(EachIndex, TakesOddPrints) {
  const std::unique_ptr<Index> index = Index::Create(options_).value();
  const std::vector<Print> odd = OddPrints();
  PrintList prints;
  for (const Print& print : odd) prints.Append(print.view());
  const Print plain = SynthesizePrint(1, 1);
  prints.Append(plain.view());
  const PostingTable table = PostingTable::Build(*index, prints, WorkerPool::Shared());
  std::vector<uint32_t> votes(prints.size());
  for (const Print& print : odd) index->Prepare(print.view(), {})->Vote(table, prints, votes);
  index->Prepare(plain.view(), {})->Vote(table, prints, votes);
  EXPECT_EQ(std::ranges::max(votes), votes.back());
}

TEST_P(EachIndex, ATableHoldsEveryEntryInItsBucket) {
  const IndexedPrints gallery(options_);
  size_t total = 0;
  for (uint32_t slot = 0; slot < gallery.prints.size(); ++slot) {
    std::vector<IndexEntry> entries;
    gallery.index->AppendEntries(gallery.prints[slot], entries);
    total += entries.size();
    for (size_t k = 0; k < entries.size(); k += 20) {
      const auto bucket = gallery.table.Bucket(entries[k].hash);
      ASSERT_GT(std::ranges::count(bucket, entries[k].payload << 16 | slot), 0);
    }
  }
  EXPECT_EQ(gallery.table.postings().size(), total + PostingTable::kPadding);
}

TEST(TripletIndex, EveryTargetFindsMatesAndSaysWhereTheyLie) {
  ForEachTarget([] {
    const IndexedPrints gallery({});
    EXPECT_GE(gallery.Found(20), 29);
    const Print probe = Turned(SynthesizePrint(7, 1), -90);
    const Placement placement =
        gallery.index->Prepare(probe.view(), {})->HintOf(gallery.Votes(probe)[7]).placement;
    EXPECT_NEAR(placement.rotation_steps, 64, 6);
    EXPECT_NEAR(placement.x, 0, 24);
    EXPECT_NEAR(placement.y, 0, 24);
  });
}

TEST(DiskIndex, ADiskTurnsWithItsPrint) {
  const std::vector<Minutia> minutiae = {{0, 0, Radians(350)}, {100, 0, Radians(12)}, {400, 0, 0},
                                         {400, 10, 0},         {400, 20, 0},          {400, 30, 0},
                                         {400, 40, 0}};
  for (const float degrees : {0, 90, 180, 270}) {
    const Print print = Turned(Print::Create(minutiae).value(), degrees);
    std::vector<size_t> codes;
    for (size_t centre = 0; centre < minutiae.size(); ++centre) {
      const auto disk = MinutiaDisk(print.view(), centre, 150);
      if (disk.size() == 1) codes.push_back(disk[0].Code());
    }
    // 100 pixels away, 10 degrees to the side, and 22 degrees apart across the zero.
    EXPECT_THAT(codes, ::testing::AnyOf(Contains(AlignedMinutia{20, 1, 4}.Code()),
                                        Contains(AlignedMinutia{20, 2, 4}.Code())));
  }
}

TEST(DiskIndex, ATrainedCodebookWorksAndChangesTheSignature) {
  std::vector<Print> prints;
  for (int finger = 1000; finger < 1020; ++finger) prints.push_back(SynthesizePrint(finger, 1));
  const IndexedPrints gallery(
      {.name = "disk", .codebook = TrainCodebook(prints, {.clusters = 512}).value()});
  EXPECT_GE(gallery.Found(0), 20);
  EXPECT_NE(gallery.index->Signature(),
            Index::Create({.name = "disk", .codebook = ""}).value()->Signature());
  EXPECT_TRUE(absl::IsInvalidArgument(TrainCodebook({}, {}).status()));
}

TEST(Codebook, FindsTheThreeNearest) {
  Random random(1);
  std::vector<Codebook::Centroid> centroids(100);
  for (auto& centroid : centroids) {
    centroid = {random.Uniform(0, 60), random.Uniform(0, 72), random.Uniform(0, 36)};
  }
  std::ranges::sort(centroids);
  const Codebook codebook(centroids);
  for (int trial = 0; trial < 200; ++trial) {
    const AlignedMinutia minutia = {random.Below(61), random.Below(72), random.Below(37)};
    std::vector<std::pair<double, uint16_t>> all;
    all.reserve(centroids.size());
    for (const auto& [r, alpha, theta] : centroids) {
      all.emplace_back(
          std::hypot(r - minutia.distance, alpha - minutia.bearing, theta - minutia.difference),
          all.size());
    }
    std::ranges::sort(all);
    EXPECT_THAT(codebook.NearestThree(minutia),
                ::testing::ElementsAre(all[0].second, all[1].second, all[2].second));
  }
}

TEST(Index, NamesABadOption) {
  const auto refusal = [](const std::function<void(IndexOptions&)>& spoil) {
    IndexOptions options = {.name = "disk", .codebook = ""};
    spoil(options);
    return std::string(Index::Create(options).status().message());
  };
  EXPECT_THAT(refusal([](IndexOptions& o) { o.name = "tree"; }), HasSubstr("triplet"));
  EXPECT_THAT(refusal([](IndexOptions& o) { o.bits_per_hash = 33; }), HasSubstr("bits"));
  EXPECT_THAT(refusal([](IndexOptions& o) { o.disk_radius_px = NAN; }), HasSubstr("radius"));
  EXPECT_THAT(refusal([](IndexOptions& o) { o.codebook = "1 2 3\n4 5\n"; }), HasSubstr("line 2"));
}

TEST(Leaders, AreTheHighestVotesOnEveryTarget) {
  ForEachTarget([] {
    Random random(1);
    for (int trial = 0; trial < 200; ++trial) {
      std::vector<uint32_t> votes(1 + random.Below(2000));
      const int bits = 1 + random.Below(32);
      for (uint32_t& vote : votes) vote = random.Bits() >> (64 - bits);
      const size_t count = 1 + random.Below(300);
      const std::vector<uint32_t> leaders = Leaders(votes, count);

      std::vector<uint32_t> sorted = votes;
      std::erase(sorted, 0);
      std::ranges::sort(sorted, std::greater());
      ASSERT_EQ(leaders.size(), std::min(count, sorted.size()));
      std::vector<uint32_t> chosen = leaders;
      for (uint32_t& place : chosen) place = votes[place];
      std::ranges::sort(chosen, std::greater());
      const size_t sure = std::min(count - count / 16, sorted.size());
      ASSERT_TRUE(std::equal(chosen.begin(), chosen.begin() + sure, sorted.begin()));
    }
  });
}

}  // namespace
}  // namespace whorl::test
