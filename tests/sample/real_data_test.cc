#include <nlohmann/json.hpp>

#include "core/evaluation/error_rates.h"
#include "core/evaluation/impression_files.h"
#include "core/formats/record_parts.h"
#include "tests/sample/helpers.h"

namespace whorl::test {
namespace {

using std::filesystem::path;
using ::testing::ElementsAre;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;

class RealSamplesTest : public RealDataTest {
 protected:
  std::vector<path> Files(const path& folder, const path& extension) const {
    std::vector<path> files;
    for (const path& file : std::filesystem::directory_iterator(Path(folder))) {
      if (file.extension() == extension) files.push_back(file);
    }
    EXPECT_FALSE(files.empty()) << folder;
    return files;
  }
};

TEST_F(RealSamplesTest, WsqIsWithinOneOfTheReference) {
  for (path file : Files("formats/wsq", ".wsq")) {
    const GreyImage image = Value(DecodeImage(Bytes(file)));
    const GreyImage reference = Value(ReadImage(file.replace_extension(".png")));
    EXPECT_EQ(image.width, reference.width);
    EXPECT_TRUE(std::ranges::equal(image.pixels, reference.pixels, [](int a, int b) {
      return std::abs(a - b) <= 1;
    })) << file;
  }
}

TEST_F(RealSamplesTest, MinutiaeRecordsEqualTheirPublishedParse) {
  const std::map<std::string, int> codes = {{"OTHER", 0},       {"EITHER", 0},
                                            {"ENDING", 1},      {"BIFURCATION", 2},
                                            {"RIGHT_INDEX", 2}, {"LEFT_INDEX", 7}};
  for (path file : Files("formats/minutiae-records", ".json")) {
    SCOPED_TRACE(file);
    const nlohmann::json json = nlohmann::json::parse(Bytes(file));
    const Record record = Value(ReadMinutiaeRecord(Bytes(file.replace_extension(".dat"))));
    const bool ansi = file.filename().string().starts_with("ansi");
    EXPECT_EQ(record.format.starts_with("ANSI"), ansi);
    ASSERT_THAT(record.templates, SizeIs(json["fingerprints"].size()));
    for (size_t i = 0; i < record.templates.size(); ++i) {
      const MinutiaeView& view = record.templates[i];
      const nlohmann::json& expected = json["fingerprints"][i];
      const nlohmann::json& frame = expected.contains("width") ? expected : json;
      EXPECT_EQ(view.position_code, codes.at(expected["position"]));
      EXPECT_EQ(view.width, frame["width"].get<int>());
      EXPECT_EQ(view.resolution.y_dpi, PerCmToDpi(frame["resolutionY"]));
      ASSERT_THAT(view.minutiae, SizeIs(expected["minutiae"].size()));
      for (size_t k = 0; k < view.minutiae.size(); ++k) {
        const ListedMinutia& read = view.minutiae[k];
        const nlohmann::json& listed = expected["minutiae"][k];
        EXPECT_EQ(read.x, listed["positionX"].get<float>());
        EXPECT_EQ(read.y, listed["positionY"].get<float>());
        EXPECT_EQ(read.angle_degrees, listed["angle"].get<float>() * (ansi ? 2 : 360.0F / 256));
        EXPECT_EQ(static_cast<int>(read.type), codes.at(listed["type"]));
        EXPECT_EQ(read.quality, listed["quality"].get<int>());
      }
    }
  }
}

TEST_F(RealSamplesTest, TheStandardsExamplesShowOnePrintInTheirOwnUnits) {
  const auto first = [this](const char* name) {
    return Value(ReadSample(Bytes(path("formats/minutiae-records") / name))).fingers[0];
  };
  // The editions differ in up to three minutiae.
  const SampleFinger iso = first("iso19794p2v2005-annex-c2.dat");
  for (const char* name :
       {"ansi378v2004-annex-b2.dat", "ansi378v2009-sample.dat", "iso19794p2v2011-sample.dat"}) {
    EXPECT_GE(CountShared(iso, first(name), 0, 3), iso.minutia_count() - 3) << name;
  }
}

TEST_F(RealSamplesTest, EachXytMatchesItsImage) {
  for (const path& file : Files("formats/nbis", ".xyt")) {
    const bool m1 = file.stem().extension() == ".m1";
    const SampleFinger listed =
        Only(Bytes(file), {.xyt_convention = m1 ? XytConvention::kM1 : XytConvention::kNbis});
    const SampleFinger image =
        Only(Bytes("images/fvc2002-db1b" / file.stem().replace_extension(".png")));
    EXPECT_GT(Score(listed, image), 2 * kSureScore) << file;
    if (m1) {
      EXPECT_GT(CountShared(image, listed, 8, 25), image.minutia_count() * 2 / 3) << file;
    }
  }
}

TEST_F(RealSamplesTest, EachType9MatchesItsImage) {
  for (const char* name : {"type-9-14-m1.an2", "type-9-14-std.an2", "type-9-4-iafis.an2"}) {
    const SampleContent content = Value(ReadSample(Bytes(path("formats/nist-itl") / name)));
    ASSERT_THAT(Positions(content), ElementsAre(8, 8)) << name;
    EXPECT_GT(Score(content.fingers[0], content.fingers[1]), 2 * kSureScore) << name;
  }
}

TEST_F(RealSamplesTest, SlapsMatchTheRolledFingersOfTheirPositions) {
  const SampleContent slaps = Value(ReadSample(Bytes("formats/nist-itl/type-4-14-slaps.an2")));
  ASSERT_THAT(Positions(slaps), UnorderedElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
  for (const char* name : {"type-4-tpcard.an2", "type-14-tpcard-nqm.an2"}) {
    const SampleContent card = Value(ReadSample(Bytes(path("formats/nist-itl") / name)));
    ASSERT_THAT(Positions(card), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
    EXPECT_THAT(card.notices, SizeIs(4));
    int matched = 0;
    for (const SampleFinger& tip : slaps.fingers) {
      for (const SampleFinger& rolled : card.fingers) {
        if (Score(tip, rolled) < kSureScore) continue;
        EXPECT_EQ(tip.finger.position, rolled.finger.position);
        ++matched;
      }
    }
    EXPECT_GE(matched, 9);
  }
}

TEST_F(RealSamplesTest, ImageRecordsGiveTheirFinger) {
  const auto read = [this](const char* name) {
    const SampleFinger finger = Only(Bytes(path("formats/image-records") / name));
    return std::pair<int, int>(finger.finger.position, finger.dpi);
  };
  EXPECT_EQ(read("FingerPrintLeft_Index.iso"), std::pair(7, 500));
  EXPECT_EQ(read("TestAnsiImage.ansi381-2004.fir"), std::pair(1, 508));
  EXPECT_EQ(read("TestIsoImage.iso19794-4-2005.fir"), std::pair(0, 500));
}

TEST_F(RealSamplesTest, ALabelOfTwiceTheResolutionIsOverruled) {
  int refused = 0;
  for (const path& file : Files("images/fvc2004-db3b", ".png")) {
    GreyImage image = Value(ReadImage(file));
    image.dpi = 1000;
    const absl::StatusOr<SampleContent> content = ReadSample(image);
    if (content.ok()) {
      EXPECT_EQ(content->fingers[0].dpi, kCoreDpi) << file;
    } else {
      ++refused;
    }
  }
  EXPECT_LE(refused, 2);
}

TEST_F(RealSamplesTest, ImagesOfThreeSensorsRarelyFailToMatch) {
  for (const char* set : {"fvc2002-db2b", "fvc2002-db3b", "fvc2004-db3b"}) {
    const std::vector<ImpressionFile> files = Value(ListImpressions(Path("images") / set));
    std::vector<SampleFinger> fingers;
    std::vector<float> genuine, impostor;
    for (size_t i = 0; i < files.size(); ++i) {
      fingers.push_back(Only(Bytes(files[i].path)));
      EXPECT_EQ(fingers[i].dpi_source, DpiSource::kFile) << files[i].path;
      for (size_t k = 0; k < i; ++k)
        (files[i].finger == files[k].finger ? genuine : impostor)
            .push_back(Score(fingers[i], fingers[k]));
    }
    EXPECT_LT(ErrorRates(genuine, impostor).AtFalseMatchRate(0.001).false_non_match_rate, 0.02)
        << set;
  }
}

}  // namespace
}  // namespace whorl::test
