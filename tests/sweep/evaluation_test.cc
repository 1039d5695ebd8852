// The test bench: the generator, sweep files, reconstruction, evaluation, and all of it on real
// data.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "core/evaluation/error_rates.h"
#include "core/evaluation/impression_files.h"
#include "core/evaluation/sweep_study.h"
#include "core/evaluation/two_stage.h"
#include "core/image/reconstruction.h"
#include "core/image/sweep_file.h"
#include "core/sample/sample.h"
#include "core/search/verify.h"
#include "tests/sweep/swipes.h"

namespace whorl::swipes {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::string Cause(const absl::Status& status) { return std::string(status.message()); }

float MinutiaeScore(const GreyImage& probe, const GreyImage& reference) {
  const auto finger = [](const GreyImage& image) {
    return std::vector{ReadSample(image).value().fingers[0].finger};
  };
  return Verify(finger(probe), finger(reference)).value();
}

TEST(Generator, GivesTheSameFingerForTheSameNumbersOnly) {
  EXPECT_EQ(SyntheticFinger(1).Impression(1).pixels, Image(1, 1).pixels);
  EXPECT_NE(Image(1, 2).pixels, Image(1, 1).pixels);
  EXPECT_GT(MinutiaeScore(Image(1, 2), Image(1, 1)), 40);
  EXPECT_LT(MinutiaeScore(SyntheticFinger(1, /*seed=*/2).Impression(1), Image(1, 1)), 40);
}

TEST(Decomposer, StripesAbutAtThirteenCentimetresASecond) {
  const auto stripes = [](float speed) {
    return Swipe(1, 1, {.speed_cm_per_s = speed, .speed_variation = 0}).stripe_count();
  };
  EXPECT_NEAR(stripes(5), 4 * stripes(20), 5);
  const Sweep half = Swipe(1, 1,
                           {.line_timing = 0,
                            .dirt = 0,
                            .noise_grey_levels = 0,
                            .corrupted_share = 0,
                            .speed_cm_per_s = 13.0048F / 2,
                            .speed_variation = 0});
  for (int i = 0; i < 4 * 256; ++i)
    ASSERT_NEAR(half.stripe(50)[4 * 256 + i], half.stripe(51)[i], 1);
}

TEST(Decomposer, NamesWhatItRefuses) {
  EXPECT_THAT(Cause(Decompose(Image(1, 1), {.speed_cm_per_s = 0}).status()), HasSubstr("speed"));
  EXPECT_THAT(Cause(Decompose(Image(1, 1), {.dirt = NAN}).status()), HasSubstr("dirt"));
  EXPECT_THAT(Cause(Decompose(Image(1, 1), {.speed_cm_per_s = 0.1F}).status()),
              HasSubstr("too large"));
  EXPECT_THAT(Cause(Decompose({64, 64, 500, std::vector<uint8_t>(64 * 64)}, {}).status()),
              HasSubstr("no print"));
}

TEST(Reconstruction, MatchesATouchPrintAtAnySpeed) {
  for (const float speed : {4, 12, 20}) {
    const GreyImage image =
        ReconstructImage(Swipe(1, 2, {.speed_cm_per_s = speed, .shear = 0.05F})).value();
    EXPECT_GT(MinutiaeScore(image, Image(1, 1)), 40) << speed;
    EXPECT_LT(MinutiaeScore(image, Image(2, 1)), 40) << speed;
  }
  EXPECT_THAT(Cause(ReconstructImage(Pick(Swipe(1, 1), {30, 31})).status()),
              HasSubstr("too short"));
}

TEST(Reconstruction, UndoesMuchOfTheLineScan) {
  const auto height = [](float line_timing) {
    return 1.0 * ReconstructImage(Swipe(1, 1, {.line_timing = line_timing, .speed_cm_per_s = 20}))
                     ->height;
  };
  // The lines lie 1.23 and 0.85 pixels apart, so uncorrected heights would differ by 45%.
  EXPECT_LT(height(-0.1F) / height(0.15F), 1.3);
}

class Folder : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(name_.data()), nullptr); }
  void TearDown() override { fs::remove_all(name_); }
  fs::path At(const std::string& file) const { return fs::path(name_) / file; }

  std::string name_ = testing::TempDir() + "whorl-sweep-XXXXXX";
};

TEST_F(Folder, HoldsASweepStackedOrAsFrames) {
  const Sweep sweep = Pick(Swipe(1, 1, {.sensor = {114, 20, 320}}), Range(0, 12));
  const fs::path stacked = WriteSweep(sweep, At("ann")).value();
  EXPECT_EQ(stacked.filename(), "ann-114x20.png");
  fs::create_directory(At("frames"));
  std::ofstream(At("frames/notes.txt")) << "not a frame";
  for (int i = 0; i < 12; ++i) {
    const GreyImage frame = {114, 20, 320, {sweep.stripe(i).begin(), sweep.stripe(i).end()}};
    ASSERT_TRUE(WritePng(frame, At(absl::StrCat("frames/", i % 2 ? "F" : "f", i, ".png"))).ok());
  }
  for (const fs::path& path : {stacked, At("frames")}) {
    const Sweep read = ReadSweep(path).value();
    EXPECT_EQ(read.sensor(), sweep.sensor());
    EXPECT_TRUE(std::ranges::equal(read.pixels(), sweep.pixels()));
  }
  fs::rename(stacked, At("ann.png"));
  EXPECT_THAT(Cause(ReadSweep(At("ann.png")).status()), HasSubstr("stripe height"));
  fs::copy(At("frames/f2.png"), At("frames/f02.png"));
  EXPECT_THAT(Cause(ReadSweep(At("frames")).status()), HasSubstr("same frame"));
}

TEST_F(Folder, ListsImpressionsInOrder) {
  EXPECT_THAT(Cause(ListImpressions(name_).status()), HasSubstr("no file is named"));
  EXPECT_THAT(Cause(ListImpressions(At("absent")).status()), HasSubstr("No such file"));
  for (const char* file :
       {"a_3_10.png", "a_3_2.PNG", "b_1-256x8.png", "._b_1.png", "read_me.txt", "c_.png"}) {
    std::ofstream(At(file)) << "x";
  }
  std::vector<std::string> listed;
  const std::vector<ImpressionFile> files = ListImpressions(name_).value();
  listed.reserve(files.size());
  for (const ImpressionFile& file : files)
    listed.push_back(absl::StrCat(file.finger, "/", file.impression));
  EXPECT_THAT(listed, ElementsAre("a_3/2", "a_3/10", "b/1"));
  std::ofstream(At("b_01.tif")) << "x";
  EXPECT_THAT(Cause(ListImpressions(name_).status()), HasSubstr("same impression"));
}

TEST(ErrorRates, CountTiesAsAccepted) {
  const ErrorRates rates({9, 3, 7, 5}, {0, 1, 5, 2});
  EXPECT_EQ(rates.At(5).false_match_rate, 0.25);
  EXPECT_EQ(rates.At(5).false_non_match_rate, 0.25);
  EXPECT_EQ(rates.EqualErrorRate(), 0.25);
  EXPECT_EQ(rates.AtFalseMatchRate(0.25).threshold, 3);
  EXPECT_EQ(rates.AtFalseMatchRate(0.001).false_non_match_rate, 0.5);
  std::vector<float> corners;
  for (const OperatingPoint& point : rates.Det()) corners.push_back(point.threshold);
  EXPECT_THAT(corners, ElementsAre(0, 3, 5, 7, INFINITY));
  EXPECT_EQ(ErrorRates({1, 1}, {1, 1}).EqualErrorRate(), 0.5);
}

TEST(Report, KeepsTextAsText) {
  EXPECT_EQ(ToCsv(ReportTable{"", "", {{"=1+1", "-1.5", "a,\"b\""}}}),
            "'=1+1,-1.5,\"a,\"\"b\"\"\"\r\n");
  const Plot plot = {
      "", "`id`\"\nsystem 'id'", {"x", true}, {"y"}, {{"c", {{0, 7}, {1, 2}, {10, 3}}}}};
  const std::string script = ToGnuplot(plot);
  EXPECT_THAT(script, Not(HasSubstr("`")));
  EXPECT_THAT(script, Not(HasSubstr("\nsystem")));
  EXPECT_THAT(script, testing::EndsWith("\"c\"\n1 2\n10 3\ne\n"));
}

TEST(SweepStudy, MeasuresEachMatcherInEachCondition) {
  std::atomic<size_t> trials = 0;
  const SweepStudyOptions options = {.matchers = {&Default(), &TwoStageMatcher()},
                                     .speeds_cm_per_s = {5, 10},
                                     .reference_speeds_cm_per_s = {10},
                                     .rotations_degrees = {10},
                                     .on_trial = [&] { ++trials; }};
  // The third finger's second impression is of somebody else.
  Fingers<GreyImage> images = {
      {Image(1, 1), Image(1, 2)}, {Image(2, 1), Image(2, 2)}, {Image(3, 1), Image(4, 2)}};
  const Report report = StudyImages(images, options).value();
  EXPECT_EQ(trials, options.TrialCount());
  ASSERT_EQ(report.tables.size(), 3);
  EXPECT_EQ(report.tables[0].title, "3 mated and 6 other comparisons at 10 cm/s");
  for (const int matcher : {1, 2}) {
    EXPECT_EQ(report.tables[0].rows[matcher][3], "33.33");
    EXPECT_EQ(report.tables[0].rows[matcher][4], "0.00");
  }
  EXPECT_THAT(report.tables[1].rows[0], ElementsAre("", "5", "10"));
  images.resize(1);
  EXPECT_THAT(Cause(StudyImages(images, options).status()), HasSubstr("two fingers"));
}

class RealSweeps : public testing::Test {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("WHORL_TEST_DATA");  // NOLINT(concurrency-mt-unsafe)
    if (folder == nullptr) GTEST_SKIP() << "needs WHORL_TEST_DATA";
    data_ = folder;
  }
  Sweep Egis() const {
    return ReadSweep(data_ / "sweeps/egis0570-114x57.pgm", {.dpi = 320}).value();
  }

  fs::path data_;
};

TEST_F(RealSweeps, EvenStripesOfAGoodCaptureMatchItsOddOnes) {
  const Sweep egis = Egis();
  const Sweep even = Pick(egis, Range(0, egis.stripe_count(), 2));
  const Sweep odd = Pick(egis, Range(1, egis.stripe_count(), 2));
  for (const SweepMatcher* matcher : SweepMatcher::All()) {
    EXPECT_GT(Compare(even, odd, *matcher).score, matcher == &Default() ? 40 : 20)
        << matcher->name();
  }
  EXPECT_GT(MinutiaeScore(ReconstructImage(even).value(), ReconstructImage(odd).value()), 40);
  for (int finger = 1; finger <= 5; ++finger) EXPECT_LT(Compare(egis, Swipe(finger, 1)).score, 40);
}

TEST_F(RealSweeps, ReconstructionMatchesThatOfLibfprint) {
  GreyImage theirs = ReadImage(data_ / "sweeps/egis0570-assembled.png").value();
  theirs.dpi = 640;  // The driver doubles the size.
  EXPECT_GT(MinutiaeScore(ReconstructImage(Egis()).value(), theirs), 40);

  std::ranges::reverse(theirs.pixels);  // The driver also turns it upside down.
  const GreyImage touch = ReadSample(theirs, {.keep_images = true}).value().fingers[0].image;
  const SweepReference reference = Default().PrepareTouch(touch.width, touch.pixels).value();
  EXPECT_GT(Default().Probe(Egis(), 35).value()->Compare(reference.features)->score, 40);
}

TEST_F(RealSweeps, PoorCapturesAreRefusedWithTheCause) {
  const auto cause = [&](const char* name) {
    return Cause(Default().Prepare(ReadSweep(data_ / name).value()).status());
  };
  EXPECT_THAT(cause("sweeps/aes2501-192x16.pgm"), HasSubstr("too short"));
  EXPECT_THAT(cause("sweeps/vfs5011-160x1.pgm"), HasSubstr("parallel lines"));
}

TEST_F(RealSweeps, FingersThatWereNotFittedOnMatchTheirOwnOnly) {
  Fingers<Sweep> sweeps;
  const std::vector<ImpressionFile> files = ListImpressions(data_ / "images/fvc2002-db1b").value();
  for (const ImpressionFile& file : files) {
    if (file.impression == 1) sweeps.emplace_back();
    const SwipeOptions swipe = {.speed_cm_per_s = 1 + 3.0F * file.impression};
    sweeps.back().push_back(Decompose(ReadImage(file.path).value(), swipe).value());
  }
  const auto row =
      StudySweeps(sweeps, {.matchers = {&Default()}, .impostors = 4})->tables[0].rows[1];
  EXPECT_LE(std::stod(row[3]), 3);
  EXPECT_EQ(row[4], "0.00");
}

}  // namespace
}  // namespace whorl::swipes
