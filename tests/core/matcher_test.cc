#include "core/match/matcher.h"

#include <gtest/gtest.h>

#include <cmath>

#include "core/match/overlay.h"
#include "core/search/fusion.h"
#include "core/search/scores.h"
#include "core/search/verify.h"
#include "tests/core/prints.h"
#include "tests/support/testing.h"

namespace whorl::test {
namespace {

float Score(const Print& probe, const Print& reference, float max_rotation_degrees = 180) {
  return Matcher(probe.view(), max_rotation_degrees).Compare(reference.view());
}

TEST(Matcher, TellsMatesFromStrangers) {
  int mates = 0;
  int strangers = 0;
  for (int finger = 0; finger < 100; ++finger) {
    const Matcher matcher(SynthesizePrint(finger, 2).view());
    mates += matcher.Compare(SynthesizePrint(finger, 1).view()) >= 40 ? 1 : 0;
    for (int other = 1; other <= 30; ++other) {
      strangers += matcher.Compare(SynthesizePrint(1000 * other + finger, 1).view()) >= 20 ? 1 : 0;
    }
  }
  EXPECT_GE(mates, 97);
  EXPECT_LE(strangers, 60);  // Twice what the score promises.
}

TEST(Matcher, TurningAPrintKeepsItsScore) {
  Random random(1);
  for (int finger = 0; finger < 40; ++finger) {
    const Print probe = SynthesizePrint(finger, 2);
    const Print reference = SynthesizePrint(finger, 1);
    const float score = Score(probe, reference);
    // Quarter turns are exact, and others round the minutiae anew.
    EXPECT_NEAR(Score(Turned(probe, 90), reference), score, 0.03 * score + 1);
    EXPECT_NEAR(Score(probe, Turned(reference, 180)), score, 0.03 * score + 1);
    EXPECT_NEAR(Score(Turned(probe, random.Uniform(0, 360)), reference), score, 0.15 * score + 8);
  }
}

TEST(Matcher, KeepsToARotationLimit) {
  const Print print = SynthesizePrint(1, 1);
  EXPECT_GT(Score(Turned(print, 25), print, 30), 100);
  EXPECT_LT(Score(Turned(print, 40), print, 30), 30);
  EXPECT_LT(Score(Turned(print, 180), print, 150), 30);
}

TEST(Matcher, EveryTargetGivesTheSameScores) {
  std::vector<float> expected;
  ForEachTarget([&] {
    std::vector<float> scores;
    for (int finger = 0; finger < 20; ++finger) {
      const PrintSynthOptions options = {.rolled = finger % 5 == 0};
      const Print reference = SynthesizePrint(finger, 1, options);
      scores.push_back(Score(SynthesizePrint(finger, 2, options), reference));
      scores.push_back(Overlay(reference.view()).Fit(reference.view(), {1, 3, -4}));
    }
    if (expected.empty()) expected = scores;
    for (size_t k = 0; k < scores.size(); ++k) {
      EXPECT_NEAR(scores[k], expected[k], 0.01 * expected[k] + 0.5) << k;
    }
  });
}

TEST(Matcher, OddPrintsMatchNoOtherPrint) {
  std::vector<Print> prints = OddPrints();
  const size_t odd = prints.size();
  for (int finger = 0; finger < 10; ++finger) prints.push_back(SynthesizePrint(finger, 1));
  for (size_t i = 0; i < prints.size(); ++i) {
    const Matcher matcher(prints[i].view());
    const Overlay overlay(prints[i].view());
    for (size_t j = i < odd ? i % 7 : 0; j < prints.size(); j += i < odd ? 7 : 1) {
      const float score = matcher.Compare(prints[j].view());
      EXPECT_GE(score, 0);
      // Two rows of minutiae that are 10 cm long are somewhat alike.
      const float most = i < odd && j < odd ? 80 : 40;
      EXPECT_TRUE(i == j || score < most) << i << " against " << j << ": " << score;
      EXPECT_TRUE(std::isfinite(overlay.Fit(prints[j].view(), {77, -250, 250})));
    }
  }
}

TEST(Overlay, FitsAMateNearItsPlacementOnly) {
  for (int finger = 0; finger < 20; ++finger) {
    const Print print = SynthesizePrint(finger, 1);
    const Print turned = Turned(print, 90);
    const Overlay overlay(print.view());
    const float fit = overlay.Fit(turned.view(), {64 + 2, 6, -5});
    EXPECT_GT(fit, 2 * print.view().size());
    EXPECT_LT(overlay.Fit(turned.view(), {192, 0, 0}), fit / 3);
    EXPECT_LT(overlay.Fit(SynthesizePrint(finger + 100, 1).view(), {0, 0, 0}), fit / 3);
  }
}

TEST(Fusion, AStrangersScoreKeepsItsMeaning) {
  Random random(1);
  const auto strangers_score = [&] { return ScoreOfRate(1 - random.Uniform()); };
  for (const Position fingers : {1, 2, 10}) {
    int over_20 = 0;
    for (int trial = 0; trial < 20'000; ++trial) {
      Fusion fusion;
      for (Position position = 1; position <= fingers; ++position) {
        fusion.Add({position, position, strangers_score()});
      }
      over_20 += fusion.Score() >= 20 ? 1 : 0;
    }
    EXPECT_THAT(over_20, testing::AllOf(testing::Gt(70), testing::Lt(240))) << fingers;
  }
}

TEST(Fusion, OnlyOtherFingersAtOtherPositionsAddUp) {
  const auto fused = [](int second_skin, Position second_position) {
    Fusion fusion;
    fusion.Add({0, 2, 30});
    fusion.Add({second_skin, second_position, 30});
    return fusion.Score();
  };
  EXPECT_GT(fused(1, 7), 40);
  EXPECT_LT(fused(0, 7), 30);
  EXPECT_LT(fused(1, 2), 30);
}

TEST(Fusion, OneClearFingerSurvivesNineRuinedOnes) {
  Fusion fusion;
  for (Position position = 1; position <= 10; ++position) {
    fusion.Add({position, position, position == 4 ? 100.0F : 1.0F});
  }
  EXPECT_NEAR(fusion.Score(), 87, 0.1);
  for (const auto& [comparison, share] : fusion.Shares()) {
    EXPECT_EQ(share, comparison.skin == 4 ? 1 : 0);
  }
}

TEST(Verify, ImpressionsOfOneFingerCountOnceHoweverTheyAreLabelled) {
  for (const auto& [a, b] : {std::pair<Position, Position>{2, 2}, {0, 0}, {2, 0}, {2, 7}}) {
    const std::vector enrolled = {Impression(1, 1, a), Impression(1, 2, b)};
    const std::vector probe = {Impression(1, 3, a), Impression(1, 4, b)};
    float best = 0;
    for (const Finger& one : probe) {
      for (const Finger& other : enrolled) {
        best = std::max(best, Matcher(one.print.view()).Compare(other.print.view()));
      }
    }
    EXPECT_LT(Verify(probe, enrolled).value(), best) << int{a} << " " << int{b};
  }
}

TEST(Verify, SwappedOrUnlabelledFingersAddUp) {
  const std::vector enrolled = {Impression(1, 1, 2), Impression(2, 1, 7)};
  const float in_place = Verify({{Impression(1, 2, 2), Impression(2, 2, 7)}}, enrolled).value();
  const std::vector swapped = {Impression(1, 2, 7), Impression(2, 2, 2)};
  EXPECT_LT(Verify(swapped, enrolled).value(), 30);
  EXPECT_NEAR(Verify(swapped, enrolled, 180, true).value(), in_place - 6, 1);
  EXPECT_NEAR(Verify({{Impression(1, 2), Impression(2, 2)}}, enrolled).value(), in_place - 6, 1);
}

TEST(Explain, PairsTheMinutiaeThatItsMotionBringsTogether) {
  const std::vector enrolled = {Impression(2, 1, 7), Impression(1, 1, 2)};
  const std::vector<Finger> probe = {{2, Turned(enrolled[1].print, 50)}, Impression(2, 2, 7)};
  const std::vector<FingerExplanation> fingers = Explain(probe, enrolled);
  ASSERT_EQ(fingers.size(), 2);
  EXPECT_EQ(fingers[0].probe_print, 0);
  EXPECT_EQ(fingers[0].enrolled_print, 1);
  EXPECT_NEAR(fingers[0].share, fingers[0].score / (fingers[0].score + fingers[1].score), 1e-4);

  const Correspondence& found = fingers[0].correspondence;
  const std::vector<Minutia> from = probe[0].print.Unpack();
  const std::vector<Minutia> to = enrolled[1].print.Unpack();
  EXPECT_GE(found.pairs.size(), from.size() - 2);
  EXPECT_NEAR(Degrees(found.rotation), -50, 0.5);
  for (const auto& pair : found.pairs) {
    const auto moved =
        std::complex(from[pair.probe].x, from[pair.probe].y) * std::polar(1.0F, found.rotation) +
        std::complex(found.x, found.y);
    EXPECT_LT(std::abs(moved - std::complex(to[pair.reference].x, to[pair.reference].y)), 2);
  }
}

TEST(Verify, ComparesLikePositionsOnly) {
  const std::vector enrolled = {Impression(1, 1, 2), Impression(2, 1, 7)};
  const auto verify = [&](const Finger& finger) { return Verify({&finger, 1}, enrolled); };
  EXPECT_GT(verify(Impression(1, 2, 2)).value(), 40);
  EXPECT_GT(verify(Impression(1, 2)).value(), 40);
  EXPECT_LT(verify(Impression(1, 2, 7)).value(), 40);
  EXPECT_TRUE(absl::IsInvalidArgument(verify(Impression(1, 2, 3)).status()));
}

TEST(SearchThreshold, RisesWithTheGallery) {
  EXPECT_FLOAT_EQ(SearchThreshold(1e-3, 1), 40);
  EXPECT_FLOAT_EQ(SearchThreshold(1e-3, 1'000'000), 90);
}

}  // namespace
}  // namespace whorl::test
