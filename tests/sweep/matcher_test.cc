#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "core/base/random.h"
#include "core/sweep/ridges/paced_sweep.h"
#include "core/sweep/score_model.h"
#include "core/sweep/stripe_correlator.h"
#include "core/sweep/sweep_catalog.h"
#include "core/sweep/viterbi.h"
#include "hwy/targets.h"
#include "tests/sweep/swipes.h"

namespace whorl::swipes {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr float kMatch = 40;

Sweep Drawn(const std::function<float(int x, int y, int stripe)>& grey, int stripes = 80) {
  std::vector<uint8_t> pixels;
  for (int line = 0; line < 8 * stripes; ++line) {
    for (int x = 0; x < 256; ++x)
      pixels.push_back(std::clamp(grey(x, line % 8, line / 8), 0.0F, 255.0F));
  }
  return Sweep::Create({}, pixels).value();
}

TEST(Sweep, RefusesPixelsThatDoNotFit) {
  const auto cause = [](Sensor sensor, size_t size) {
    const absl::Status status = Sweep::Create(sensor, std::string(size, 'x')).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status));
    return std::string(status.message());
  };
  EXPECT_THAT(cause({}, 0), HasSubstr("no pixels"));
  EXPECT_THAT(cause({}, 2049), HasSubstr("whole number of stripes"));
  EXPECT_THAT(cause({}, kMaxSweepBytes + 2048), HasSubstr("too large"));
  EXPECT_THAT(cause({64, 1, 500}, 64 * (kMaxStripes + 1)), HasSubstr("stripes, where the limit"));
  EXPECT_THAT(cause({0, 8, 500}, 2048), HasSubstr("width"));
  EXPECT_THAT(cause({256, -8, 500}, 2048), HasSubstr("stripe height"));
  EXPECT_THAT(cause({256, 8, 72}, 2048), HasSubstr("dpi"));
}

TEST(Viterbi, WeighsDiagonalsByRootTwoAndFreesTheEnd) {
  const std::vector<float> distances = {0.1F, 0.2F, 9, 9, 9, 9, 0.3F, 9};
  const StripePath path = AlignStripes(distances, 4);
  EXPECT_THAT(path.pairs, ElementsAre(StripePair{0, 0}, StripePair{0, 1}, StripePair{1, 2}));
  constexpr float kRoot = std::numbers::sqrt2_v<float>;
  EXPECT_FLOAT_EQ(path.mean_distance, (0.1F + 0.2F + kRoot * 0.3F) / (2 + kRoot));
}

TEST(StripeCorrelator, FindsAShiftedCopyWhateverItsContrast) {
  Random random(1);
  std::vector<int16_t> stripes(2 * 3 * 101);
  for (int16_t& value : stripes) value = random.Below(100) - 50;
  std::vector<int16_t> copy(3 * 101);
  for (int i = 7; i < 3 * 101; ++i) copy[i] = 2 * stripes[3 * 101 + i - 7] + 11;
  const auto peaks = StripeCorrelator({3, 101, 20}, stripes).Correlate(copy);
  EXPECT_LT(peaks[0].correlation, 0.3);
  EXPECT_NEAR(peaks[1].correlation, 1, 1e-4);
  EXPECT_EQ(peaks[1].shift, 7);
}

TEST(ScoreScale, InterpolatesAndGoesOn) {
  const ScoreScale scale = {{0, 1, 2, 4, 5, 6, 7, 8}, 2};
  EXPECT_EQ(scale.Score(-5), 0);
  EXPECT_EQ(scale.Score(3), 12.5);
  EXPECT_EQ(scale.Score(18), 55);
  const ScoreScale lower = {{-1, 0, 1, 2, 3, 4, 5, 6}, 2};
  const SizedScale sized = {{100, 150, 200, 300, 400, 500},
                            {scale, scale, scale, lower, scale, lower}};
  EXPECT_EQ(sized.Score(1, 10), 5);
  EXPECT_EQ(sized.Score(1, 250), 7.5);
  EXPECT_EQ(sized.Score(1, 900), 10);
}

TEST(Travel, FollowsTheFingerWithAndWithoutOverlap) {
  for (const float speed : {2, 5, 13, 25}) {
    const Sweep sweep = Swipe(
        1, 1, {.line_timing = 0, .speed_cm_per_s = speed, .speed_variation = 0, .shear = 0.1F});
    const auto stripes = ridges::PaceSweep(sweep).value().stripes;
    const auto& from = stripes[stripes.size() / 6];
    const auto& to = stripes[stripes.size() * 5 / 6];
    const float distance = (to.index - from.index) * speed * 500 / 2.54F / 320;
    EXPECT_NEAR(to.place.y - from.place.y, distance, 0.2 * distance) << speed;
    EXPECT_NEAR(to.place.x - from.place.x, -0.1 * distance, 0.05 * distance) << speed;
  }
}

TEST(DefaultMatcher, TellsMatesFromStrangersOverRandomSwipes) {
  Random random(7);
  const auto draw = [&](float max_rotation) {
    return SwipeOptions{.line_timing = random.Uniform(-0.05F, 0.15F),
                        .contrast = random.Uniform(0.3F, 1.2F),
                        .dirt = random.Uniform(0, 0.2F),
                        .corrupted_share = random.Uniform(0, 0.08F),
                        .speed_cm_per_s = random.Uniform(3, 25),
                        .shear = random.Uniform(-0.1F, 0.1F),
                        .rotation_degrees = random.Uniform(-max_rotation, max_rotation),
                        .seed = random.Bits()};
  };
  for (int round = 0; round < 30; ++round) {
    const int finger = 1 + round % 5;
    const Sweep probe = Swipe(finger, 2, draw(20));
    EXPECT_GT(Compare(probe, Swipe(finger, 1, draw(0))).score, kMatch) << round;
    EXPECT_LT(Compare(probe, Swipe(finger % 5 + 1, 1, draw(0))).score, kMatch) << round;
  }
}

TEST(DefaultMatcher, CopesWithRestsGapsPartsAndEitherDirection) {
  const Sweep whole = Swipe(2, 2);
  const int count = whole.stripe_count();
  const auto joined = [](std::initializer_list<std::vector<int>> parts) {
    std::vector<int> all;
    for (const auto& part : parts) all.append_range(part);
    return all;
  };
  const std::map<std::string, std::vector<int>> cases = {
      {"blank lead-in", joined({std::vector(500, 0), Range(0, count)})},
      {"rest", joined({Range(0, 30), std::vector(300, 30), Range(30, count)})},
      {"lost stripes", joined({Range(0, 30), Range(35, count)})},
      {"half", Range(count / 4, count * 3 / 4)},
      {"upwards", Range(count - 1, -1, -1)},
      {"back and on", joined({Range(0, 40), Range(40, 30, -1), Range(30, count)})}};
  for (const auto& [name, stripes] : cases) {
    EXPECT_GT(Compare(Pick(whole, stripes), Swipe(2, 1)).score, kMatch) << name;
    EXPECT_GT(Compare(Swipe(2, 1), Pick(whole, stripes)).score, kMatch) << name;
    EXPECT_LT(Compare(Pick(whole, stripes), Swipe(3, 1)).score, kMatch) << name;
  }
}

TEST(DefaultMatcher, ComparesAnyTwoSensors) {
  const std::vector<SwipeOptions> sensors = {{.sensor = {192, 16, 500}},
                                             {.sensor = {114, 57, 320}},
                                             {.sensor = {400, 12, 1000}},
                                             {.sensor = {96, 4, 250}},
                                             {.sensor = {125, 9, 500}},
                                             {.sensor = {512, 160, 500}, .stripes_per_second = 40},
                                             {.sensor = {200, 4, 500}, .speed_cm_per_s = 5},
                                             {.sensor = {200, 2, 500}, .stripes_per_second = 1000},
                                             {.sensor = {200, 1, 500},
                                              .stripes_per_second = 2000,
                                              .corrupted_share = 0,
                                              .speed_variation = 0.1F}};
  for (const SwipeOptions& options : sensors) {
    SCOPED_TRACE(options.sensor.ToString());
    const Sweep probe = Swipe(3, 2, options);
    EXPECT_GT(Compare(probe, Swipe(3, 1, options)).score, kMatch);
    EXPECT_GT(Compare(probe, Swipe(3, 1)).score, kMatch);
    EXPECT_LT(Compare(probe, Swipe(4, 1, options)).score, kMatch);
  }
}

TEST(DefaultMatcher, FindsTheRotationUnlessItIsBeyondTheLimit) {
  const std::string features = Default().Prepare(Swipe(1, 1)).value().features;
  for (const float degrees : {-35, 35}) {
    const Sweep turned = Swipe(1, 1, {.rotation_degrees = degrees});
    const SweepMatch match = Default().Probe(turned, 35).value()->Compare(features).value();
    ASSERT_GT(match.score, kMatch);
    EXPECT_NEAR(match.path[0].angle_degrees, degrees, 4);
    EXPECT_LT(Default().Probe(turned, 5).value()->Compare(features)->score, kMatch);
  }
}

TEST(DefaultMatcher, MatchesATouchImageAtAnySpeed) {
  const auto score = [](int finger, const Sweep& sweep, bool inverted) {
    GreyImage image = Image(finger, 1);
    for (uint8_t& grey : image.pixels) grey = inverted ? 255 - grey : grey;
    const SweepReference reference = Default().PrepareTouch(image.width, image.pixels).value();
    return Default().Probe(sweep, 35).value()->Compare(reference.features)->score;
  };
  for (const float speed : {3, 13, 25}) {
    const Sweep sweep = Swipe(1, 2, {.speed_cm_per_s = speed});
    EXPECT_GT(score(1, sweep, false), kMatch) << speed;
    EXPECT_GT(score(1, sweep, true), kMatch) << speed;
    EXPECT_LT(score(2, sweep, false), kMatch) << speed;
  }
  const std::vector<uint8_t> blank(300 * 300, 255);
  for (const int width : {300, 299, 10, 0}) {
    EXPECT_TRUE(absl::IsInvalidArgument(Default().PrepareTouch(width, blank).status())) << width;
  }
}

// Such patterns are not refused, since a fingertip's ridges can be as plain.
TEST(DefaultMatcher, GivesNothingForRidgesWithoutDetail) {
  const auto rings = [](float centre) {
    return Drawn([=](int x, int y, int stripe) {
      return 128 + 100 * std::cos(0.68F * std::hypot(x - centre, y + 5.0F * stripe - 200));
    });
  };
  const Sweep plain = rings(120);
  for (int finger = 1; finger <= 5; ++finger)
    EXPECT_LT(Compare(plain, Swipe(finger, 1)).score, kMatch);
}

class EveryMatcher : public testing::TestWithParam<const SweepMatcher*> {
 protected:
  const SweepMatcher& matcher_ = *GetParam();
};
INSTANTIATE_TEST_SUITE_P(Sweeps, EveryMatcher,
                         testing::ValuesIn(SweepMatcher::All().begin(), SweepMatcher::All().end()),
                         [](const auto& info) { return std::string(info.param->name()); });

TEST_P(EveryMatcher, RanksTheSameImageFirst) {
  const Sweep probe = Swipe(1, 1, {.seed = 2});
  const float own = Compare(probe, Swipe(1, 1), matcher_).similarity;
  for (int finger = 2; finger <= 5; ++finger) {
    const SweepMatch match = Compare(probe, Swipe(finger, 1), matcher_);
    EXPECT_LT(match.similarity, own);
    EXPECT_LT(match.score, kMatch);
  }
}

// The tips of all fingers look much alike.
TEST_P(EveryMatcher, DoesNotMatchStrangersByTheirTips) {
  for (int finger = 1; finger <= 5; ++finger) {
    const Sweep tip = Pick(Swipe(finger, 1), Range(0, 24));
    for (int other = 1; other < finger; ++other) {
      EXPECT_LT(Compare(tip, Swipe(other, 1), matcher_).score, 30) << finger << " " << other;
    }
  }
}

TEST_P(EveryMatcher, AlignsAFasterSweepAlongTheLineOfItsSpeed) {
  const Sweep reference = Swipe(1, 1, {.corrupted_share = 0, .speed_cm_per_s = 5});
  const SweepMatch match =
      Compare(Pick(reference, Range(0, reference.stripe_count(), 2)), reference, matcher_);
  EXPECT_GT(match.score, 20);
  ASSERT_GT(match.path.size(), 30);
  EXPECT_TRUE(std::ranges::is_sorted(match.path, {}, &AlignmentStep::probe_stripe));
  const auto astray = std::ranges::count_if(match.path, [](const AlignmentStep& step) {
    return std::abs(2 * step.probe_stripe - step.reference_stripe) > 3;
  });
  EXPECT_LT(astray, match.path.size() / 10);
}

TEST_P(EveryMatcher, RefusesWhatIsNoFinger) {
  Random random(3);
  const Sweep real = Swipe(1, 1, {.corrupted_share = 0});
  std::vector<std::pair<Sweep, std::string>> fakes = {
      {Drawn([](int, int, int) { return 255; }), "blank"},
      {Drawn([&](int, int, int) { return random.Normal(200, 6); }), "blank"},
      {Drawn([&](int, int, int) { return random.Below(256); }), "noise"},
      {Pick(real, Range(30, 34)), "too short"}};
  for (const float angle : {0.0F, 0.5F, 1.2F, 1.57F}) {
    fakes.emplace_back(Drawn([&](int x, int y, int stripe) {
                         const float phase =
                             0.7F * (x * std::cos(angle) + (y + 6 * stripe) * std::sin(angle));
                         return random.Normal(std::cos(phase) > 0 ? 220 : 30, 6);
                       }),
                       "");
  }
  for (int repeated = 5; repeated < real.stripe_count(); repeated += 5) {
    fakes.emplace_back(Drawn([&](int x, int y, int) {
                         return random.Normal(real.stripe(repeated)[256 * y + x], repeated % 2 * 6);
                       }),
                       "");
  }
  for (size_t i = 0; i < fakes.size(); ++i) {
    const absl::Status status = matcher_.Prepare(fakes[i].first).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << i;
    EXPECT_THAT(std::string(status.message()), HasSubstr(fakes[i].second));
    EXPECT_EQ(matcher_.Probe(fakes[i].first, 35).status(), status);
  }
}

TEST_P(EveryMatcher, SurvivesDamagedReferences) {
  const Sweep sweep = Swipe(1, 1, {.speed_cm_per_s = 25});
  const SweepReference reference = matcher_.Prepare(sweep).value();
  const auto probe = matcher_.Probe(sweep, 35).value();
  EXPECT_EQ(probe->Screen(""), -INFINITY);
  Random random(5);
  for (int round = 0; round < 20; ++round) {
    std::string bytes = reference.features;
    EXPECT_TRUE(
        absl::IsDataLoss(probe->Compare(bytes.substr(0, random.Below(bytes.size()))).status()));
    if (&matcher_ != &Default()) continue;
    for (int i = 0; i < 50 * round; ++i) bytes[random.Below(bytes.size())] = random.Below(256);
    const absl::StatusOr<SweepMatch> match = probe->Compare(bytes);
    EXPECT_TRUE(match.ok() ? std::isfinite(match->score) : absl::IsDataLoss(match.status()));
  }
}

TEST_P(EveryMatcher, AgreesOnEveryInstructionSet) {
  const Sweep probe = Swipe(2, 1, {.speed_cm_per_s = 15, .seed = 2});
  const Sweep reference = Swipe(2, 1, {.speed_cm_per_s = 15});
  const float expected = Compare(probe, reference, matcher_).similarity;
  for (int64_t left = hwy::SupportedTargets() & ~HWY_SCALAR; left != 0; left &= left - 1) {
    hwy::SetSupportedTargetsForTest(left & -left);
    EXPECT_NEAR(Compare(probe, reference, matcher_).similarity, expected, 0.02 * std::abs(expected))
        << hwy::TargetName(left & -left);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(PaperMatchers, NameWhatTheyCannotCompare) {
  const SweepMatcher& dft = *SweepMatcher::Named("dft").value();
  const SweepReference narrow = dft.Prepare(Swipe(1, 1, {.sensor = {192, 16, 500}})).value();
  const auto probe = dft.Probe(Swipe(1, 1), 0).value();
  const absl::Status status = probe->Compare(narrow.features).status();
  EXPECT_TRUE(absl::IsFailedPrecondition(status));
  EXPECT_THAT(std::string(status.message()), HasSubstr("192 x 16"));
  EXPECT_EQ(probe->Screen(narrow.signature), -INFINITY);
  EXPECT_TRUE(absl::IsFailedPrecondition(dft.PrepareTouch(352, Image(1, 1).pixels).status()));
  EXPECT_THAT(std::string(SweepMatcher::Named("fft").status().message()),
              HasSubstr("correlation1d"));
}

class Catalog : public testing::Test {
 protected:
  void Enrol(SubjectKey subject, const SweepReference& reference,
             Position position = kUnknownPosition) {
    stored_[subject] = {{position, reference.features}};
    catalog_.Apply({{subject, {{position, reference.signature}}}});
  }
  static std::vector<ProbeSweep> Probes(int finger, Position position = kUnknownPosition) {
    std::vector<ProbeSweep> probes;
    probes.push_back({position, Default().Probe(Swipe(finger, 2), 35).value()});
    return probes;
  }
  absl::StatusOr<SearchResult> Search(std::span<const ProbeSweep> probes,
                                      const SearchOptions& options = {}) const {
    return catalog_.Search(probes, options,
                           [&](SubjectKey subject) { return stored_.at(subject); });
  }
  static SweepReference Reference(int finger) {
    return Default().Prepare(Swipe(finger, 1)).value();
  }

  std::map<SubjectKey, std::vector<EnrolledSweep>> stored_;
  SweepCatalog catalog_;
};

TEST_F(Catalog, FindsTheMateAmongManyByComparingFew) {
  const std::vector<SweepReference> strangers = {Reference(2), Reference(3), Reference(4)};
  for (int subject = 0; subject < 1500; ++subject) Enrol(subject, strangers[subject % 3]);
  Enrol(777, Reference(1));
  const SearchResult result = Search(Probes(1)).value();
  ASSERT_EQ(result.candidates.size(), 10);
  EXPECT_EQ(result.candidates[0].subject, 777);
  EXPECT_EQ(result.candidates[0].score, VerifySweeps(Probes(1), stored_[777])->match.score);
  EXPECT_TRUE(result.candidates[0].is_match);
  EXPECT_FALSE(result.candidates[1].is_match);
  EXPECT_EQ(result.work.prints_screened, 1500);
  EXPECT_LT(result.work.prints_compared, 40);
  EXPECT_LT(catalog_.stats().memory_bytes, 1500 * 400);

  catalog_.Apply({{777, {}}});
  EXPECT_FALSE(Search(Probes(1))->candidates[0].is_match);
  EXPECT_EQ(catalog_.stats().subjects, 1499);
}

TEST_F(Catalog, KeepsToPositionsAndReportsFailures) {
  Enrol(1, Reference(1), 2);
  EXPECT_EQ(Search(Probes(1, 2))->candidates.size(), 1);
  EXPECT_TRUE(Search(Probes(1, 3))->candidates.empty());
  EXPECT_TRUE(absl::IsInvalidArgument(VerifySweeps(Probes(1, 3), stored_[1]).status()));
  EXPECT_TRUE(absl::IsFailedPrecondition(VerifySweeps(Probes(1), {}).status()));
  EXPECT_TRUE(absl::IsCancelled(Search(Probes(1), {.should_stop = [] { return true; }}).status()));
  EXPECT_TRUE(absl::IsUnavailable(
      catalog_.Search(Probes(1), {}, [](SubjectKey) { return absl::UnavailableError(""); })
          .status()));
  stored_[1][0].features.pop_back();
  EXPECT_TRUE(absl::IsDataLoss(Search(Probes(1)).status()));
  stored_[1].clear();
  EXPECT_TRUE(Search(Probes(1))->candidates.empty());
}

TEST_F(Catalog, ChargesASubjectForEachOfItsSweeps) {
  const std::vector<EnrolledSweep> both = {{.features = Reference(2).features},
                                           {.features = Reference(1).features}};
  const SweepVerdict verdict = VerifySweeps(Probes(1), both).value();
  EXPECT_EQ(verdict.reference, 1);
  EXPECT_NEAR(verdict.match.score,
              VerifySweeps(Probes(1), std::span(both).last(1))->match.score - 3, 0.02);
}

}  // namespace
}  // namespace whorl::swipes
