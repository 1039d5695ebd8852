// Images as samples: what is reported and kept, re-extraction, and sweeps against touch prints.

#include "core/synth/image_synth.h"
#include "tests/server/local_server.h"

namespace whorl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Images = ServerTest;

GreyImage Impression(uint64_t finger, int impression) {
  return SyntheticFinger(finger).Impression(impression);
}

v1::Sample PixelsOf(uint64_t finger, int impression = 0) {
  const GreyImage image = Impression(finger, impression);
  v1::Sample sample;
  sample.mutable_image()->set_width(image.width);
  sample.mutable_image()->set_height(image.height);
  sample.mutable_image()->set_pixels(image.pixels.data(), image.pixels.size());
  return sample;
}

TEST_F(Images, AreKeptAndEveryReplySaysWhatWasRead) {
  const v1::Sample png = PngOf(1);
  ASSERT_OK(server_.Enroll(Enrolment("ann", {PrintOf(1), png})));
  ASSERT_OK(server_.Start());
  const v1::Subject ann = WithSamples(server_, "ann");
  EXPECT_EQ(ann.samples(1).file(), png.file());
  EXPECT_FALSE(ann.fingers(0).has_quality());
  EXPECT_EQ(ann.fingers(0).extractor_version(), 0);
  EXPECT_GT(ann.fingers(1).quality(), 0);
  EXPECT_EQ(ann.fingers(1).sample_index(), 1);
  EXPECT_EQ(ann.fingers(1).dpi(), 500);
  EXPECT_EQ(ann.fingers(1).dpi_source(), v1::DPI_SOURCE_FILE);
  EXPECT_EQ(ann.fingers(1).extractor_version(), kExtractorVersion);

  v1::Sample pixels = PixelsOf(1, 1);
  const auto guessed = server_.Verify(Claim("ann", pixels));
  ASSERT_OK(guessed);
  EXPECT_EQ(guessed->fingers(0).dpi_source(), v1::DPI_SOURCE_RIDGE_SPACING);
  EXPECT_THAT(guessed->notices(), ElementsAre(testing::StartsWith("sample 1: ")));
  pixels.set_dpi(500);
  const auto found = server_.Identify(SearchFor(pixels));
  ASSERT_THAT(MatchesIn(found), ElementsAre("ann"));
  EXPECT_EQ(found->fingers(0).dpi_source(), v1::DPI_SOURCE_REQUEST);
  EXPECT_THAT(found->notices(), IsEmpty());

  pixels.mutable_image()->set_height(UINT32_MAX);
  EXPECT_THAT(server_.Enroll(Enrolment("bob", {pixels})),
              Fails(Code::kInvalidArgument, "sample 1"));
}

TEST_F(Images, CanBeDiscardedAndStillMatch) {
  server_.options.samples.keep_images = false;
  ASSERT_OK(server_.Start());
  const v1::Sample png = PngOf(1);
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_EQ(server_.Enroll(Enrolment("ann", {png})).value().subject().revision(), 1);
  }
  for (const fs::path& file : FilesIn(data_)) {
    EXPECT_EQ(Contents(file).find(png.file().substr(1000, 64)), std::string::npos) << file;
  }
  const v1::Subject ann = WithSamples(server_, "ann");
  EXPECT_GT(ann.fingers(0).quality(), 0);
  EXPECT_TRUE(server_.Verify(Claim("ann", ann.samples(0))).value().is_match());
  EXPECT_THAT(MatchesIn(server_.Identify(SearchFor(PngOf(1, 1)))), ElementsAre("ann"));
  EXPECT_THAT(server_.SweepVerify(SweepClaim("ann", SweepOf(1))),
              Fails(Code::kFailedPrecondition, "no sweep or image"));
  ++server_.options.samples.extractor_version;
  ASSERT_OK(server_.Start());
  EXPECT_EQ(server_.GetStats()->stale_subject_count(), 0);
}

TEST_F(Images, AreExtractedAgainResumablyWithoutUndoingAnything) {
  const v1::Sample png = PngOf(1);
  const size_t copies = 4 * std::thread::hardware_concurrency() + 3;
  ASSERT_OK(server_.Enroll(Enrolment("ann", {PngOf(2), SweepOf(3)})));
  for (size_t i = 0; i < copies; ++i)
    ASSERT_OK(server_.Enroll(Enrolment(std::to_string(i), {png})));
  ASSERT_OK(server_.Enroll(Enrolment("template", {PrintOf(1)})));
  const auto stale = [&] { return server_.GetStats()->stale_subject_count(); };

  ++server_.options.samples.extractor_version;
  ASSERT_OK(server_.Start());
  EXPECT_EQ(stale(), copies + 1);
  ASSERT_OK(server_.registry().Reextract());
  const size_t left = stale();
  EXPECT_TRUE(left > 3 && left <= copies) << left;
  ASSERT_OK(server_.Start());
  EXPECT_EQ(stale(), left);
  ASSERT_OK(server_.DeleteSubject(About<v1::DeleteSubjectRequest>("0")));
  ASSERT_OK(server_.Enroll(Enrolment("1", {PrintOf(2)}, v1::ENROLL_MODE_REPLACE)));
  while (stale() > 0) ASSERT_OK(server_.registry().Reextract());

  ASSERT_OK(server_.Start());
  EXPECT_EQ(stale(), 0);
  EXPECT_EQ(server_.GetStats()->subject_count(), copies + 1);
  EXPECT_EQ(WithSamples(server_, "1").samples(0).file(), PrintOf(2).file());
  const v1::Subject ann = WithSamples(server_, "ann");
  EXPECT_EQ(ann.revision(), 1);
  EXPECT_EQ(ann.fingers(0).extractor_version(), kExtractorVersion + 1);
  EXPECT_EQ(MatchesIn(server_.Identify(SearchFor(PngOf(2, 1)))).at(0), "ann");
  EXPECT_EQ(server_.SweepVerify(SweepClaim("ann", SweepOf(3, 1))).value().finger_index(), 1);
  EXPECT_EQ(server_.Enroll(Enrolment("2", {png})).value().subject().revision(), 1);
}

TEST_F(Images, MeetSweeps) {
  ASSERT_OK(server_.Enroll(Enrolment("touched", {PrintOf(1), PngOf(1)})));
  const v1::Sample sweep = SweepOf(1, 1);
  const auto verdict = server_.SweepVerify(SweepClaim("touched", sweep));
  ASSERT_OK(verdict);
  EXPECT_TRUE(verdict->is_match());
  EXPECT_EQ(verdict->finger_index(), 1);
  EXPECT_FALSE(server_.SweepVerify(SweepClaim("touched", SweepOf(2))).value().is_match());
  ASSERT_OK(server_.Enroll(Enrolment("swept", {SweepOf(1)})));
  EXPECT_THAT(server_.Identify(SearchFor(PrintOf(2))).value().notices(),
              ElementsAre(HasSubstr("enrolled sweeps")));
}

TEST_F(Images, AreFoundByASweep) {
  ASSERT_OK(server_.Enroll(Enrolment("touched", {PngOf(1)})));
  ASSERT_OK(server_.Enroll(Enrolment("other", {PngOf(2)})));
  EXPECT_THAT(MatchesIn(server_.Identify(SearchFor(SweepOf(1, 1)))), ElementsAre("touched"));
  EXPECT_THAT(MatchesIn(server_.Identify(SearchFor(SweepOf(3, 1)))), IsEmpty());

  // A fingertip has ridges enough for the sweep matcher, but too few minutiae.
  v1::Sample tip = SweepOf(1, 1);
  tip.mutable_sweep()->mutable_pixels()->resize(size_t{22} * 256 * 8);
  EXPECT_THAT(server_.Identify(SearchFor(tip)), Fails(Code::kInvalidArgument, "among prints"));
  ASSERT_OK(server_.Enroll(Enrolment("swept", {SweepOf(1)})));
  EXPECT_THAT(server_.Identify(SearchFor(tip)).value().notices(),
              ElementsAre(HasSubstr("among prints")));
  EXPECT_THAT(MatchesIn(server_.Identify(SearchFor(SweepOf(1, 1)))),
              testing::UnorderedElementsAre("touched", "swept"));
}

}  // namespace
}  // namespace whorl::test
