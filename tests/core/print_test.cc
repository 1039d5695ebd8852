#include "core/minutiae/print.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>

#include "core/base/worker_pool.h"
#include "core/formats/minutia_list.h"
#include "tests/core/prints.h"
#include "tests/support/testing.h"

namespace whorl::test {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;

TEST(Print, IgnoresOrderRepeatsAndShifts) {
  Random random(1);
  for (int finger = 0; finger < 50; ++finger) {
    const Print print = SynthesizePrint(finger, 1);
    std::vector<Minutia> minutiae = print.Unpack();
    minutiae.push_back(minutiae[3]);
    const auto dx = static_cast<float>(random.Below(5000));
    const auto dy = static_cast<float>(random.Below(5000));
    for (int k = 0; k < std::ssize(minutiae); ++k) {
      minutiae[k].x += dx;
      minutiae[k].y += dy;
      std::swap(minutiae[k], minutiae[random.Below(k + 1)]);
    }
    EXPECT_EQ(Print::Create(minutiae).value(), print);
  }
}

TEST(Print, CountsMinutiaeBeforeMergingRepeats) {
  Random random(2);
  EXPECT_THAT(Refusal(Print::Create(Scattered(6, 300, 300, random))), HasSubstr("too few"));
  std::vector<Minutia> minutiae = Scattered(7, 300, 300, random);
  minutiae[0] = minutiae[1];
  EXPECT_EQ(Print::Create(minutiae).value().view().size(), 6);
  std::fill_n(minutiae.begin(), 5, minutiae[5]);
  EXPECT_THAT(Refusal(Print::Create(minutiae)), HasSubstr("distinct"));

  minutiae = Scattered(255, 600, 600, random);
  EXPECT_TRUE(Print::Create(minutiae).ok());
  minutiae.push_back(minutiae[0]);
  EXPECT_THAT(Refusal(Print::Create(minutiae)), HasSubstr("too many"));
}

TEST(Print, RefusesWhatNoFingerHas) {
  Random random(3);
  for (float Minutia::* field : {&Minutia::x, &Minutia::y, &Minutia::direction}) {
    for (const float value : {NAN, INFINITY}) {
      std::vector<Minutia> minutiae = Scattered(20, 300, 300, random);
      minutiae[4].*field = value;
      EXPECT_THAT(Refusal(Print::Create(minutiae)), HasSubstr("minutia 5"));
    }
  }
  EXPECT_THAT(Refusal(Print::Create(Scattered(20, 1e9F, 300, random))), HasSubstr("10 cm"));
}

TEST(Print, SurvivesStorageAndNoticesTruncation) {
  for (const Print& print : OddPrints()) {
    EXPECT_EQ(Print::FromBytes(print.bytes()).value(), print);
    EXPECT_TRUE(absl::IsDataLoss(Print::FromBytes(print.bytes().substr(1)).status()));
  }
}

TEST(MinutiaList, AnyResolutionGivesTheSamePrint) {
  const Print print = SynthesizePrint(1, 1);
  for (const Resolution resolution : {Resolution{500, 500}, {1000, 1000}, {569, 250}}) {
    std::vector<ListedMinutia> listed;
    for (const Minutia& minutia : print.Unpack()) {
      // A list's angles run the other way round.
      listed.push_back({(minutia.x + 400) * resolution.x_dpi / kCoreDpi,
                        (minutia.y + 400) * resolution.y_dpi / kCoreDpi,
                        360 - Degrees(minutia.direction), minutia.type});
    }
    const std::vector<Minutia> read = ReadMinutiaList(listed, resolution).value().Unpack();
    for (const Minutia& expected : print.Unpack()) {
      EXPECT_TRUE(std::ranges::any_of(read, [&](const Minutia& minutia) {
        return std::hypot(minutia.x - expected.x, minutia.y - expected.y) < 1.5F &&
               minutia.direction == expected.direction;
      }));
    }
  }
}

TEST(Synth, ASeedNamesAFinger) {
  EXPECT_EQ(SynthesizePrint(5, 2), SynthesizePrint(5, 2));
  EXPECT_NE(SynthesizePrint(5, 2), SynthesizePrint(5, 3));
  EXPECT_NE(SynthesizePrint(5, 2), SynthesizePrint(5, 2, {.seed = 2}));
  EXPECT_GT(SynthesizePrint(5, 2, {.rolled = true}).view().size(), 90);
}

TEST(WorkerPool, ConcurrentAndNestedLoopsVisitEachIndexOnce) {
  WorkerPool pool(4);
  std::vector<int> visits(3 * 50 * 20);
  {
    std::vector<std::jthread> callers;
    for (size_t caller = 0; caller < 3; ++caller) {
      callers.emplace_back([&, caller] {
        pool.ParallelFor(50, [&](size_t outer) {
          pool.ParallelFor(20, [&](size_t inner) { ++visits[(caller * 50 + outer) * 20 + inner]; });
        });
      });
    }
  }
  EXPECT_THAT(visits, Each(1));
}

}  // namespace
}  // namespace whorl::test
