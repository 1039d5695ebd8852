#include "core/extract/extractor.h"

#include <cmath>

#include "core/base/random.h"
#include "core/extract/slap.h"
#include "tests/sample/helpers.h"
#include "tests/sample/sample_files.h"

namespace whorl::test {
namespace {

using ::testing::HasSubstr;

template <typename Grey>
GreyImage Paint(int width, int height, Grey grey) {
  GreyImage image{width, height, kCoreDpi,
                  std::vector<uint8_t>(static_cast<size_t>(width) * height)};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      image.at(x, y) = static_cast<uint8_t>(
          std::clamp<float>(grey(static_cast<float>(x), static_cast<float>(y)), 0, 255));
    }
  }
  return image;
}

// Rings about a point below the image, with one line more on one side of each planted point.
TEST(ExtractorTest, FindsPlantedMinutiaeWhereTheyAre) {
  constexpr float kCentreX = 160, kCentreY = 340, kWave = 2 * kPi / 9;
  std::vector<Minutia> planted;
  for (int i = 0; i < 12; ++i) {
    const int row = i / 4;
    const auto x = static_cast<float>(55 + 70 * (i % 4) + 5 * row);
    const auto y = static_cast<float>(60 + 75 * row + 3 * (i % 4));
    const float outwards = std::atan2(y - kCentreY, x - kCentreX);
    planted.push_back({x, y, outwards + ((i + row) % 2 == 0 ? -kPi : kPi) / 2});
  }
  const auto phase = [&](float x, float y) {
    float sum = kWave * std::hypot(x - kCentreX, y - kCentreY);
    for (size_t i = 0; i < planted.size(); ++i) {
      sum += ((i + i / 4) % 2 == 0 ? 1.0F : -1.0F) * std::atan2(y - planted[i].y, x - planted[i].x);
    }
    return sum;
  };
  const GreyImage image =
      Paint(320, 280, [&](float x, float y) { return 128 - 100 * std::cos(phase(x, y)); });

  ForEachTarget([&] {
    const Extraction found = Value(Extract(image));
    EXPECT_NEAR(found.ridge_period_px, 9, 0.4);
    ASSERT_EQ(found.minutiae.size(), planted.size());
    for (const Minutia& truth : planted) {
      const auto distance = [&](const Minutia& minutia) {
        return std::hypot(minutia.x - truth.x, minutia.y - truth.y);
      };
      const Minutia nearest = std::ranges::min(found.minutiae, {}, distance);
      EXPECT_LT(distance(nearest), 2);
      EXPECT_LT(std::abs(WrapAngle(nearest.direction - truth.direction)), Radians(12));
      // Just ahead of an ending lies its ridge.
      const float ahead =
          std::cos(phase(truth.x + std::cos(truth.direction), truth.y + std::sin(truth.direction)));
      if (std::abs(ahead) > 0.8F) {
        EXPECT_EQ(nearest.type, ahead > 0 ? MinutiaType::kEnding : MinutiaType::kBifurcation);
      }
    }
  });
}

TEST(ExtractorTest, EveryTargetFindsTheSame) {
  const SampleFinger best = Only(Touch(1));
  ForEachTarget([&] {
    const SampleFinger found = Only(Touch(1));
    EXPECT_NEAR(found.minutia_count(), best.minutia_count(), 1);
    EXPECT_GE(CountShared(best, found, 0.2F, 1), best.minutia_count() - 1);
    EXPECT_NEAR(found.quality.value(), best.quality.value(), 1);
  });
}

TEST(ExtractorTest, MatesMatchAndStrangersDoNot) {
  for (int finger = 1; finger <= 4; ++finger) {
    const SampleFinger probe = Only(Touch(finger, 2));
    for (int other = 1; other <= 4; ++other) {
      const float score = Score(probe, Only(Touch(other)));
      EXPECT_TRUE(finger == other ? score > kSureScore : score < 40)
          << finger << " " << other << " " << score;
    }
  }
}

TEST(ExtractorTest, AnyRotationMatches) {
  const SampleFinger upright = Only(Touch(1));
  for (const float degrees : {20.0F, 45.0F, 90.0F, 160.0F, -70.0F}) {
    EXPECT_GT(Score(Only(Turned(Touch(1, 2), degrees)), upright), kSureScore) << degrees;
  }
}

TEST(ExtractorTest, InversionAndContrastChangeNothing) {
  const SampleFinger plain = Only(Touch(2), {.keep_images = true});
  EXPECT_EQ(plain.image.pixels, Touch(2).pixels);
  GreyImage inverted = Touch(2);
  for (uint8_t& pixel : inverted.pixels) pixel = 255 - pixel;
  const SampleFinger restored = Only(inverted, {.keep_images = true});
  EXPECT_EQ(restored.image.pixels, Touch(2).pixels);
  EXPECT_GE(CountShared(plain, restored, 0.2F, 1, /*same_type=*/true), plain.minutia_count() - 1);

  GreyImage faint = Touch(2);
  for (uint8_t& pixel : faint.pixels) pixel = 100 + pixel / 10;
  EXPECT_GE(CountShared(plain, Only(faint), 2, 5), plain.minutia_count() * 9 / 10);
}

TEST(ExtractorTest, QualityFallsAsLessOfTheFingerShows) {
  int previous = 101;
  for (const float share : {1.0F, 0.6F, 0.45F}) {
    GreyImage part = Touch(3);
    part.height = static_cast<int>(share * static_cast<float>(part.height));
    part.pixels.resize(static_cast<size_t>(part.width) * part.height);
    const int quality = Only(part).quality.value();
    EXPECT_LT(quality, previous);
    previous = quality;
  }
}

TEST(ExtractorTest, RefusesWhatIsNoFingerprint) {
  Random random(1);
  const auto refusal = [](auto grey) { return Refusal(ReadSample(Paint(320, 400, grey))); };
  EXPECT_THAT(refusal([](float, float) { return 255; }), HasSubstr("blank"));
  EXPECT_THAT(refusal([&](float, float) { return random.Normal(200, 2); }), HasSubstr("blank"));
  EXPECT_THAT(refusal([](float, float) { return 0; }), HasSubstr("saturated"));
  EXPECT_THAT(refusal([&](float, float) { return random.Uniform(0, 255); }),
              HasSubstr("no fingerprint"));
  EXPECT_THAT(refusal([](float x, float y) { return 128 + 99 * std::sin(0.6F * x + 0.3F * y); }),
              HasSubstr("parallel"));
  EXPECT_THAT(refusal([](float x, float y) {
                return 128 + 99 * std::sin(0.7F * std::hypot(x - 160, y - 200));
              }),
              HasSubstr("too few minutiae"));
  EXPECT_THAT(refusal([](float x, float y) {
                return std::fmod(x, 9.0F) < 2 || std::fmod(y, 9.0F) < 2 ? 0 : 255;
              }),
              HasSubstr("no fingerprint"));
  EXPECT_THAT(refusal([](float x, float y) {
                return 255 * (Mix(static_cast<int>(x / 4) * 1000 + static_cast<int>(y / 4)) % 2);
              }),
              HasSubstr("no fingerprint"));
}

TEST(ExtractorTest, SurvivesEverySmallSize) {
  ForEachTarget([] {
    for (const int width : {1, 2, 7, 8, 9, 31, 113, 128, 129}) {
      for (const int height : {1, 3, 8, 17, 40}) {
        const GreyImage image = Paint(
            width, height, [](float x, float y) { return 128 + 99 * std::sin(0.5F * (x + y)); });
        EXPECT_TRUE(absl::IsInvalidArgument(Extract(image).status()));
        EXPECT_THAT(SplitSlap(image, 4), ::testing::IsEmpty());
      }
    }
  });
}

TEST(SlapTest, GivesTheFingersFromLeftToRightAtAnyTilt) {
  const GreyImage slap =
      Slap({Touch(1, 2), Touch(2, 2), Touch(3, 2), Touch(4, 2)}, {150, 0, 40, 260});
  for (const float degrees : {0.0F, 25.0F, -35.0F}) {
    const std::vector<GreyImage> tips = SplitSlap(Turned(slap, degrees), 4);
    ASSERT_EQ(tips.size(), 4) << degrees;
    for (int i = 0; i < 4; ++i)
      EXPECT_GT(Score(Only(tips[i]), Only(Touch(i + 1))), kSureScore) << degrees;
  }
}

}  // namespace
}  // namespace whorl::test
