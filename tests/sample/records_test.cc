#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "core/extract/extractor.h"
#include "core/formats/iso_minutiae.h"
#include "core/synth/minutia_synth.h"
#include "tests/sample/helpers.h"
#include "tests/sample/sample_files.h"

namespace whorl::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;
using enum MinutiaeStandard;

constexpr std::array kStandards = {kIso2005, kIso2011, kAnsi2004, kAnsi2009};

std::vector<ListedMinutia> Listed(int finger) {
  return ToView(Only(Touch(finger)).minutiae, 0).minutiae;
}
GreyImage Blank() { return {200, 200, kCoreDpi, std::vector<uint8_t>(40'000, 255)}; }

TEST(TemplateTest, EveryStandardReadsBackWhatWasWritten) {
  const std::array fingers = {Only(Touch(1), {.position = 2}), Only(Touch(2), {.position = 7})};
  for (const MinutiaeStandard standard : kStandards) {
    const std::string file = Value(WriteTemplate(fingers, standard));
    const SampleContent read = Value(ReadSample(file));
    EXPECT_THAT(read.format, StartsWith(std::string(Name(standard))));
    EXPECT_FALSE(MayHoldImages(file));
    ASSERT_THAT(Positions(read), ElementsAre(2, 7));
    for (int i = 0; i < 2; ++i) {
      EXPECT_EQ(CountShared(fingers[i], read.fingers[i], 0.71F, 1.01F, /*same_type=*/true),
                fingers[i].minutia_count());
      EXPECT_EQ(read.fingers[i].stated_quality, fingers[i].quality);
      EXPECT_EQ(read.fingers[i].extractor_version, 0);
    }
    EXPECT_EQ(Value(WriteTemplate(read.fingers, standard)), file);
  }
}

TEST(TemplateTest, APrintSurvivesExactly) {
  for (int number = 1; number <= 50; ++number) {
    const Finger finger{static_cast<Position>(number % 11), SynthesizePrint(number, 1)};
    EXPECT_THAT(Value(ReadIsoMinutiae(WriteIsoMinutiae(finger))), ElementsAre(finger));
  }
}

TEST(TemplateTest, TellsTheStandardsApartAtEverySize) {
  const SampleFinger finger = Only(Touch(1));
  for (const MinutiaeStandard standard : kStandards) {
    for (const int views : {1, 2, 3, 16, 176}) {
      std::vector fingers(views, finger);
      if (views == 176) {
        for (SampleFinger& one : fingers) one.minutiae.resize(255, one.minutiae.front());
      }
      const SampleContent read = Value(ReadSample(Value(WriteTemplate(fingers, standard))));
      EXPECT_THAT(read.format, StartsWith(std::string(Name(standard))));
      EXPECT_EQ(read.fingers.size(), views);
    }
  }
}

TEST(TemplateTest, TakesPaddingButNeitherLessNorMore) {
  for (const MinutiaeStandard standard : kStandards) {
    const std::string file = Value(WriteTemplate(std::array{Only(Touch(1))}, standard));
    EXPECT_EQ(Only(file + std::string(300, '\0')).finger, Only(file).finger);
    EXPECT_THAT(Refusal(ReadSample(file + file)), HasSubstr("bytes over"));
    for (size_t size = 4; size < file.size(); ++size) {
      EXPECT_THAT(Refusal(ReadSample(file.substr(0, size))), HasSubstr("truncated")) << size;
    }
  }
}

TEST(TemplateTest, ScalesByItsResolutionOrTheRequests) {
  const std::string file = Value(WriteTemplate(std::array{Only(Touch(1))}, kIso2005));
  const auto with_resolution = [&](char high, char low) {
    return std::string(file).replace(18, 4, {high, low, high, low});
  };
  const float x = Only(file).minutiae[0].x;
  EXPECT_FLOAT_EQ(Only(with_resolution('\x01', '\x8a')).minutiae[0].x, x / 2);  // 394 a centimetre.
  EXPECT_FLOAT_EQ(Only(with_resolution('\x01', '\xf4')).minutiae[0].x, x);  // 500, meant as dpi.
  EXPECT_THAT(Refusal(ReadSample(with_resolution(0, 0))), HasSubstr("name its dpi"));
  EXPECT_FLOAT_EQ(Only(with_resolution(0, 0), {.dpi = 250}).minutiae[0].x, 2 * x);
}

TEST(TemplateTest, ReportsAnUnusableViewAndKeepsTheOthers) {
  std::array fingers = {Only(Touch(1), {.position = 1}), Only(Touch(2), {.position = 2})};
  fingers[0].minutiae.resize(3);
  const std::string file = Value(WriteTemplate(fingers, kAnsi2004));
  const SampleContent read = Value(ReadSample(file));
  EXPECT_THAT(Positions(read), ElementsAre(2));
  EXPECT_THAT(read.notices,
              ElementsAre(AllOf(HasSubstr("position 1"), HasSubstr("too few minutiae"))));
  EXPECT_THAT(Refusal(ReadSample(file, {.position = 2})), HasSubstr("several finger positions"));
}

TEST(ImageRecordTest, ReadsEachStandardRawOrCompressed) {
  for (const ImageStandard standard :
       {ImageStandard::kIso2005, ImageStandard::kAnsi2004, ImageStandard::kIso2011}) {
    for (const bool compressed : {false, true}) {
      const auto part = [&](int position) {
        return ImagePart{position, Touch(position),
                         compressed ? Encode(Touch(position), Container::kPnm) : ""};
      };
      const std::string file = ImageRecord(standard, {part(1), part(2)});
      const SampleContent read = Value(ReadSample(file + "\r\n"));
      EXPECT_EQ(read.format.starts_with("ANSI"), standard == ImageStandard::kAnsi2004);
      ASSERT_THAT(Positions(read), ElementsAre(1, 2));
      EXPECT_EQ(read.fingers[1].finger.print, Only(Touch(2)).finger.print);
      EXPECT_EQ(read.fingers[1].dpi_source, DpiSource::kFile);
      EXPECT_THAT(Refusal(ReadSample(file.substr(0, file.size() - 1))), HasSubstr("truncated"));
    }
  }
}

TEST(ImageRecordTest, ReadsOtherDepths) {
  std::string packed, wide;
  const std::vector<uint8_t>& pixels = Touch(1).pixels;
  for (size_t i = 0; i < pixels.size(); i += 2)
    packed += static_cast<char>((pixels[i] & 0xf0) | pixels[i + 1] >> 4);
  for (const uint8_t pixel : pixels)
    wide += {static_cast<char>(pixel >> 4), static_cast<char>(pixel << 4)};
  for (const ImagePart& part :
       {ImagePart{1, Touch(1), packed, 4}, ImagePart{1, Touch(1), wide, 12}}) {
    const GreyImage read =
        Only(ImageRecord(ImageStandard::kIso2005, {part}), {.keep_images = true}).image;
    EXPECT_TRUE(std::ranges::equal(read.pixels, pixels, [&](int a, int b) {
      return std::abs(a - b) <= (part.bits == 4 ? 15 : 1);
    }));
  }
}

TEST(TransactionTest, ACardGivesItsUsableFingersAndReportsTheRest) {
  const std::string card =
      Transaction({Tagged(2, {{2, "00"}, {18, " DOE, JANE "}}), Type4({1, Touch(1)}),
                   Type4({2, Blank()}), Tagged(10, {{999, "\x1c\x1d a face"}}),
                   Type14({3, Touch(3), Encode(Touch(3), Container::kPng)}),
                   Tagged(14, {{13, "4"}, {18, "4\x1fXX"}}),
                   Type14({kPlainRightThumb, Touch(1, 2)}), Type14({kPlainLeftThumb, Touch(2)})});
  const SampleContent read = Value(ReadSample(card));
  EXPECT_THAT(Positions(read), ElementsAre(1, 3, 6));
  EXPECT_EQ(read.fingers[1].finger.print, Only(Touch(3)).finger.print);
  EXPECT_EQ(read.fingers[1].extractor_version, kExtractorVersion);
  EXPECT_THAT(read.notices, ElementsAre(HasSubstr("Type-10"), HasSubstr("amputated"),
                                        AllOf(HasSubstr("position 2"), HasSubstr("blank")),
                                        AllOf(HasSubstr("position 11"), HasSubstr("skipped"))));
  EXPECT_EQ(read.fields, (TextFields{{18, " DOE, JANE "}}));
  EXPECT_EQ(Value(ReadTextField(card, "2.018")), "DOE, JANE");
  EXPECT_EQ(Value(ReadTextField(card, "18")), "DOE, JANE");
  EXPECT_THAT(Refusal(ReadTextField(card, "2.019")), HasSubstr("no field 2.019"));
  EXPECT_THAT(Refusal(ReadSample(card.substr(0, card.size() - 5))), HasSubstr("truncated"));
}

TEST(TransactionTest, WithoutAUsableFingerItIsRefusedWithEachCause) {
  EXPECT_THAT(
      Refusal(ReadSample(Transaction({Type4({1, Blank()}), Type4({2, Touch(1), "garbage"})}))),
      AllOf(HasSubstr("no usable finger"), HasSubstr("blank"), HasSubstr("not a PNG")));
  EXPECT_THAT(Refusal(ReadSample(Transaction(std::vector(1000, Tagged(2, {}))))),
              HasSubstr("more than 1000"));
}

TEST(TransactionTest, SlapsSupplyTheFingersThatAreMissing) {
  const GreyImage slap =
      Slap({Touch(1, 2), Touch(2, 2), Touch(3, 2), Touch(4, 2)}, {150, 0, 40, 260});
  const SampleContent left =
      Value(ReadSample(Transaction({Type4({kLeftSlap, slap}), Type4({9, Touch(2)})})));
  ASSERT_THAT(Positions(left), ElementsAre(9, 10, 8, 7));
  EXPECT_EQ(left.fingers[0].finger.print, Only(Touch(2)).finger.print);
  EXPECT_GT(Score(left.fingers[3], Only(Touch(4))), kSureScore);

  const SampleContent three = Value(ReadSample(
      Transaction({Type4({kRightSlap, Slap({Touch(1), Touch(2), Touch(3)}, {90, 0, 40})})})));
  EXPECT_THAT(Positions(three), ElementsAre(0, 0, 0));
  EXPECT_THAT(three.notices, ElementsAre(HasSubstr("3 of its 4")));

  EXPECT_THAT(Positions(Value(ReadSample(slap))), ElementsAre(0, 0, 0, 0));
}

TEST(TransactionTest, EachBlockOfType9MatchesTheImage) {
  for (const Type9Block block : {Type9Block::kStandard, Type9Block::kFbi, Type9Block::kM1}) {
    const SampleFinger read = Only(Transaction({Type9(block, 8, Listed(1))}));
    EXPECT_EQ(read.finger.position, 8);
    EXPECT_GT(Score(read, Only(Touch(1, 2))), kSureScore);
  }
}

std::string Xyt(XytConvention convention) {
  std::string text;
  for (const ListedMinutia& minutia : Listed(1)) {
    const int64_t angle = std::lrint(minutia.angle_degrees) + 720;
    const bool m1 = convention == XytConvention::kM1;
    text += absl::StrFormat("%.0f %.0f %d 50\n", minutia.x, m1 ? minutia.y : 500 - minutia.y,
                            m1 ? angle % 360 / 2 : (angle + 180) % 360);
  }
  return text;
}

TEST(XytTest, MatchesUnderItsOwnConventionAndObjectsToTheOther) {
  using enum XytConvention;
  for (const XytConvention convention : {kNbis, kM1}) {
    const SampleContent read = Value(ReadSample(Xyt(convention), {.xyt_convention = convention}));
    EXPECT_GT(Score(read.fingers[0], Only(Touch(1, 2))), kSureScore);
    EXPECT_THAT(read.notices, IsEmpty());
    EXPECT_THAT(Refusal(ReadSample(Xyt(convention))), HasSubstr("name its xyt convention"));
  }
  EXPECT_THAT(Refusal(ReadSample(Xyt(kNbis), {.xyt_convention = kM1})), HasSubstr("above 180"));
  EXPECT_THAT(Value(ReadSample(Xyt(kM1), {.xyt_convention = kNbis})).notices,
              ElementsAre(HasSubstr("m1")));
}

TEST(XytTest, ReadsFilesAsPeopleSaveThem) {
  const SampleOptions options{.xyt_convention = XytConvention::kNbis};
  const std::string clean = Xyt(XytConvention::kNbis);
  const auto replaced = [&](const char* from, const char* to) {
    return absl::StrReplaceAll(clean, {{from, to}});
  };
  for (const std::string& text :
       {replaced("\n", "\r\n"), replaced("\n", "\r"), replaced("\n", "\n\n"), replaced(" ", "\t"),
        replaced(" ", ";"), replaced(" ", ", "), replaced(" 50\n", "\n"), "\xef\xbb\xbf" + clean,
        "Print 7 of 2024\n\nX Y Theta Quality\n" + clean, "# 1 2 3\n41\n" + clean,
        clean.substr(0, clean.size() - 1)}) {
    EXPECT_EQ(Only(text, options).finger, Only(clean, options).finger) << text.substr(0, 40);
  }
  EXPECT_THAT(Refusal(ReadSample("y x t q\n" + clean, options)), HasSubstr("in that order"));
  EXPECT_THAT(Refusal(ReadSample("1 2 3 4\n1 2 3\n" + clean, options)), HasSubstr("line 2"));
  EXPECT_THAT(Refusal(ReadSample("1 2 x 4\n" + clean, options)), HasSubstr("line 1"));
  EXPECT_THAT(Refusal(ReadSample("#N/A 2 3 4\n" + clean, options)), HasSubstr("line 1"));
  EXPECT_THAT(Refusal(ReadSample("1.024 2 3 4\n" + clean, options)), HasSubstr("thousands"));
  EXPECT_THAT(Refusal(ReadSample(std::string_view("Dear colleague"), options)),
              HasSubstr("not recognised"));
}

}  // namespace
}  // namespace whorl::test
