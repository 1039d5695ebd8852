#include "core/image/minutiae_picture.h"
#include "tests/sample/helpers.h"
#include "tests/sample/sample_files.h"

namespace whorl::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using enum Container;

// Touch(2) as if scanned at `true_dpi`, and labelled with `stated_dpi`.
GreyImage ScannedAt(int true_dpi, int stated_dpi) {
  GreyImage image = Value(Resize(Touch(2), Touch(2).width * true_dpi / kCoreDpi,
                                 Touch(2).height * true_dpi / kCoreDpi));
  image.dpi = stated_dpi;
  return image;
}

TEST(ImagesTest, EveryContainerAndDepthGivesTheSameMinutiae) {
  const SampleFinger original = Only(Touch(1));
  const std::vector<std::pair<Container, Pixels>> kinds = {{kPng, Pixels::kGrey},
                                                           {kPng, Pixels::kColour},
                                                           {kPng, Pixels::kPalette},
                                                           {kPng, Pixels::kSixteenBits},
                                                           {kPng, Pixels::kTwelveBitsInSixteen},
                                                           {kPng, Pixels::kTransparent},
                                                           {kTiff, Pixels::kGrey},
                                                           {kTiff, Pixels::kColour},
                                                           {kTiff, Pixels::kPalette},
                                                           {kTiff, Pixels::kTwelveBitsInSixteen},
                                                           {kBmp, Pixels::kGrey},
                                                           {kBmp, Pixels::kColour},
                                                           {kBmp, Pixels::kPalette},
                                                           {kJpeg, Pixels::kGrey},
                                                           {kJpeg, Pixels::kColour},
                                                           {kJpeg2000, Pixels::kGrey},
                                                           {kPnm, Pixels::kGrey},
                                                           {kPnm, Pixels::kColour}};
  for (const auto& [container, pixels] : kinds) {
    SCOPED_TRACE(
        ::testing::PrintToString(std::pair(static_cast<int>(container), static_cast<int>(pixels))));
    const std::string file = Encode(Touch(1), container, pixels);
    EXPECT_TRUE(MayHoldImages(file));
    const SampleFinger read = Only(file);
    EXPECT_GE(CountShared(original, read, 2, 5, /*same_type=*/true),
              original.minutia_count() * 8 / 10);
    EXPECT_EQ(read.dpi, kCoreDpi);
    // Leptonica writes no resolution in these two.
    EXPECT_EQ(read.dpi_source, container == kPnm || container == kJpeg2000
                                   ? DpiSource::kRidgeSpacing
                                   : DpiSource::kFile);
    EXPECT_NE(Refusal(ReadSample(file.substr(0, file.size() * 3 / 4))), "-");
  }
}

TEST(ImagesTest, APgmOfAnyDepthHasItsHighByteFirst) {
  using std::string_view_literals::operator""sv;
  for (const std::string_view file :
       {"P5 3 1 255 \x00\x33\xff"sv, "P5\r\n3 1\r\n255\r\n\x00\x33\xff"sv,
        "P5\n# a\n3 1 # b\n# c\n100\n\x00\x14\x64"sv, "P5 3 1 4095\n\x00\x00\x03\x33\x0f\xff"sv,
        "P5 3 1 65535\n\x00\x00\x03\x33\x0f\xff"sv}) {
    EXPECT_THAT(Value(DecodeImage(file)).pixels, ElementsAre(0, 51, 255)) << file.substr(0, 10);
    for (size_t size = 2; size + 1 < file.size(); ++size) {
      EXPECT_THAT(Refusal(DecodeImage(file.substr(0, size))), HasSubstr("cut short")) << size;
    }
  }
}

TEST(ImagesTest, TakesTheResolutionFromTheRequestThenTheFileThenTheRidges) {
  struct Case {
    int true_dpi, stated_dpi, requested_dpi;
    DpiSource source;
  };
  using enum DpiSource;
  const SampleFinger mate = Only(Touch(2, 2));
  for (const Case& one : std::vector<Case>{{1000, 1000, 0, kFile},
                                           {569, 569, 0, kFile},
                                           {300, 300, 0, kFile},
                                           {700, 500, 700, kRequest},
                                           {500, 0, 0, kRidgeSpacing},
                                           {500, 72, 0, kRidgeSpacing},
                                           {1000, 96, 0, kRidgeSpacing},
                                           {250, 0, 0, kRidgeSpacing},
                                           {500, 300, 0, kRidgeSpacing},
                                           {1000, 500, 0, kRidgeSpacing},
                                           {500, 1000, 0, kRidgeSpacing}}) {
    SCOPED_TRACE(::testing::PrintToString(std::pair(one.true_dpi, one.stated_dpi)));
    const SampleContent content = Value(ReadSample(
        Encode(ScannedAt(one.true_dpi, one.stated_dpi), kBmp), {.dpi = one.requested_dpi}));
    EXPECT_EQ(content.fingers[0].dpi, one.true_dpi);
    EXPECT_EQ(content.fingers[0].dpi_source, one.source);
    EXPECT_EQ(content.notices.size(), one.source == kRidgeSpacing ? 1 : 0);
    EXPECT_GT(Score(content.fingers[0], mate), kSureScore);
  }
}

TEST(ImagesTest, AWrongScaleIsNeverSilent) {
  const auto doubled = ReadSample(ScannedAt(1000, 0), {.dpi = 500});
  if (doubled.ok()) {
    EXPECT_THAT(doubled->notices, ElementsAre(HasSubstr("far apart")));
  }
  EXPECT_NE(Refusal(ReadSample(ScannedAt(2000, 72))), "-");
  EXPECT_THAT(Refusal(ReadSample(Touch(1), {.dpi = 50})), HasSubstr("50 dpi"));
}

TEST(ImagesTest, ASlapsWrongScaleIsCorrectedOrReported) {
  const GreyImage slap = Slap({Touch(1), Touch(2)}, {40, 0});
  GreyImage mislabelled = Value(Resize(slap, 2 * slap.width, 2 * slap.height));
  mislabelled.dpi = kCoreDpi;
  const std::string thumbs = Transaction({Type14({kBothThumbs, mislabelled})});

  const SampleContent corrected = Value(ReadSample(thumbs));
  ASSERT_THAT(Positions(corrected), ElementsAre(6, 1));
  EXPECT_THAT(corrected.notices, ElementsAre(HasSubstr("suggests 1000 dpi")));
  EXPECT_GT(Score(corrected.fingers[1], Only(Touch(2, 2))), kSureScore);

  const SampleContent insisted = Value(ReadSample(thumbs, {.dpi = 700}));
  EXPECT_THAT(insisted.notices, ::testing::Contains(HasSubstr("far apart")));
}

TEST(ImagesTest, SaysThatItReadsOnePageOfATiff) {
  EXPECT_THAT(Value(ReadSample(TwoPageTiff(Touch(1)))).notices,
              ElementsAre(HasSubstr("first of its pages")));
  EXPECT_FALSE(HasMorePages(Encode(Touch(1), kTiff)));
}

TEST(ImagesTest, MakesOblongPixelsSquare) {
  const GreyImage tall = Value(Resize(Touch(1), Touch(1).width, Touch(1).height * 3 / 2));
  const SampleFinger read = Only(Encode(tall, kTiff, Pixels::kGrey, 750));
  EXPECT_NEAR(read.height, Touch(1).height, 1);
  EXPECT_GT(Score(read, Only(Touch(1, 2))), kSureScore);
}

TEST(ImagesTest, RefusesSizesPastTheLimitsFromTheHeaderAlone) {
  EXPECT_THAT(Refusal(ReadSample(std::string_view("P5\n60000 60000\n255\n0123456789"))),
              HasSubstr("too large"));
  EXPECT_THAT(Refusal(ReadSample(Wsq(65535, 65535, {}, false))), HasSubstr("too large"));
  EXPECT_THAT(Refusal(ReadSample(GreyImage{100'000, 100'000})), HasSubstr("too large"));
  EXPECT_THAT(Refusal(ReadSample(GreyImage{-1, 5})), HasSubstr("empty"));
  EXPECT_THAT(Refusal(ReadSample(GreyImage{10, 10, 500, {1, 2, 3}})),
              HasSubstr("3 bytes are not 10 x 10"));
  EXPECT_THAT(
      Refusal(ReadSample(GreyImage{1000, 10, 0, std::vector<uint8_t>(10'000)}, {.dpi = 100})),
      HasSubstr("15 cm"));

  ImagePart huge{1, {}};
  huge.encoded = "P5\n5000 5000\n255\n0123456789";
  EXPECT_THAT(Refusal(ReadSample(ImageRecord(ImageStandard::kIso2005, std::vector(5, huge)))),
              HasSubstr("pixels in all"));
  EXPECT_THAT(Refusal(ReadSample(ImageRecord(ImageStandard::kIso2011, std::vector(65, huge)))),
              HasSubstr("more than 64"));
}

TEST(WsqTest, AConstantLowestBandIsAFlatImageAtEverySize) {
  for (const bool haar : {false, true}) {
    for (const int side : {32, 33, 63, 75, 94}) {
      const std::vector<int> lowest(((side + 31) / 32) * ((side + 5 + 31) / 32), 50);
      const GreyImage image = Value(DecodeImage(Wsq(side, side + 5, {lowest, {}}, haar)));
      EXPECT_EQ(std::tuple(image.width, image.height, image.dpi), std::tuple(side, side + 5, 500));
      EXPECT_THAT(image.pixels, Each(150)) << side;
    }
  }
}

TEST(WsqTest, HaarValuesAreBlocks) {
  const GreyImage image =
      Value(DecodeImage(Wsq(64, 64, {{0, 20, -30}, {0, 0, 0, 10}}, /*haar=*/true)));
  EXPECT_EQ(image.at(5, 5), 100);
  EXPECT_EQ(image.at(40, 5), 120);
  EXPECT_EQ(image.at(5, 40), 70);
  EXPECT_EQ(std::abs(image.at(40, 40) - image.at(56, 40)), 20);
  EXPECT_EQ(image.at(40, 40), image.at(40, 56));
}

TEST(WsqTest, RefusesEveryTruncation) {
  const std::string file = Wsq(64, 64, {{1, 255, 3}, {4}}, false);
  for (size_t size = 3; size < file.size(); ++size) {
    EXPECT_THAT(Refusal(DecodeImage(file.substr(0, size))), HasSubstr("WSQ")) << size;
  }
}

TEST(PictureTest, MarksTheMinutiaeAndNothingElse) {
  const GreyImage white{100, 80, kCoreDpi, std::vector<uint8_t>(8000, 255)};
  const std::vector<RatedMinutia> minutiae = {{{30, 40, Radians(90), MinutiaType::kEnding}}};
  const GreyImage picture =
      Value(DecodeImage(Value(DrawMinutiae(std::array{PicturePanel{white, minutiae}}))));
  EXPECT_LT(picture.at(30, 52), 128);
  EXPECT_EQ(picture.at(30, 28), 255);
  EXPECT_EQ(picture.at(42, 40), 255);
}

}  // namespace
}  // namespace whorl::test
