// Explanations, Compare, and searches with an enrolled subject.

#include <cmath>
#include <numbers>

#include "core/synth/minutia_synth.h"
#include "tests/server/local_server.h"

namespace whorl::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Explanations = ServerTest;
using Comparisons = ServerTest;
using SearchesById = ServerTest;

// As the API defines an alignment.
v1::Minutia Moved(v1::Minutia minutia, double degrees, double shift_x, double shift_y) {
  const double angle = degrees * std::numbers::pi / 180;
  const double x = minutia.x();
  const double y = minutia.y();
  minutia.set_x(static_cast<float>(x * std::cos(angle) + y * std::sin(angle) + shift_x));
  minutia.set_y(static_cast<float>(y * std::cos(angle) - x * std::sin(angle) + shift_y));
  minutia.set_angle_degrees(
      static_cast<float>(std::fmod(minutia.angle_degrees() + degrees + 360, 360)));
  return minutia;
}

v1::Sample ListOf(uint64_t finger, double degrees, double shift_x, double shift_y) {
  v1::Sample sample;
  for (const Minutia& source : SynthesizePrint(finger, 0).Unpack()) {
    v1::Minutia minutia;
    minutia.set_x(source.x);
    minutia.set_y(source.y);
    minutia.set_angle_degrees(360 - Degrees(source.direction));
    *sample.mutable_minutiae()->add_minutiae() = Moved(minutia, degrees, shift_x, shift_y);
  }
  return sample;
}

bool AreClose(const v1::Minutia& a, const v1::Minutia& b, double pixels) {
  return std::hypot(a.x() - b.x(), a.y() - b.y()) < pixels &&
         std::abs(std::remainder(a.angle_degrees() - b.angle_degrees(), 360)) < 4;
}

v1::CompareRequest Pair(const v1::Sample& probe, const v1::Sample& reference) {
  v1::CompareRequest request;
  *request.add_probe() = probe;
  *request.add_reference() = reference;
  request.set_explain(true);
  return request;
}

TEST_F(Explanations, AreInTheFramesOfTheSamples) {
  const v1::Sample reference = ListOf(1, 30, 900, 500);
  const v1::Sample probe = ListOf(1, 0, 400, 700);
  ASSERT_OK(server_.Enroll(Enrolment("ann", {SweepOf(1), PrintOf(2), reference})));
  ASSERT_OK(server_.Start());
  v1::VerifyRequest claim = Claim("ann", probe);
  claim.set_explain(true);
  const v1::FingerComparison best = server_.Verify(claim).value().explanation().comparisons(0);
  EXPECT_EQ(best.reference().finger_index(), 2);
  EXPECT_EQ(best.reference().finger().sample_index(), 2);
  for (const auto& [sample, shown] :
       {std::pair(probe, best.probe()), std::pair(reference, best.reference())}) {
    for (const v1::Minutia& sent : sample.minutiae().minutiae()) {
      EXPECT_TRUE(std::ranges::any_of(shown.minutiae(),
                                      [&](const auto& one) { return AreClose(one, sent, 1.5); }));
    }
  }
  const v1::Alignment& alignment = best.alignment();
  EXPECT_NEAR(alignment.rotation_degrees(), 30, 1);
  EXPECT_GT(best.pairs_size(), 0.8 * probe.minutiae().minutiae_size());
  for (const v1::MinutiaPair& pair : best.pairs()) {
    EXPECT_TRUE(AreClose(Moved(best.probe().minutiae(pair.probe()), alignment.rotation_degrees(),
                               alignment.shift_x(), alignment.shift_y()),
                         best.reference().minutiae(pair.reference()), 4));
  }
}

TEST_F(Explanations, ShareTheScoreAmongTheFingersOfTheBestTen) {
  ASSERT_OK(server_.Enroll(Enrolment("ann", FingersOf(1, {1, 2, 3}))));
  ASSERT_OK(server_.BatchEnroll(Strangers(0, 30)));
  v1::IdentifyRequest search;
  for (const v1::Sample& sample : {FingerOf(2, 3), FingerOf(1, 2), FingerOf(1, 1)})
    *search.add_samples() = sample;
  search.set_max_candidates(12);
  search.set_explain(true);
  const v1::IdentifyResponse found = server_.Identify(search).value();
  EXPECT_TRUE(found.candidates(9).has_explanation());
  EXPECT_FALSE(found.candidates(10).has_explanation());
  const auto& fingers = found.candidates(0).explanation().comparisons();
  ASSERT_EQ(fingers.size(), 3);
  EXPECT_NEAR(fingers[0].share() + fingers[1].share() + fingers[2].share(), 1, 1e-5);
  EXPECT_GT(fingers[1].share(), 0.2);
  EXPECT_LT(fingers[2].share(), 0.1);
  EXPECT_EQ(fingers[2].probe().finger_index(), 0);
  EXPECT_EQ(fingers[2].reference().finger().position(), v1::FINGER_POSITION_RIGHT_MIDDLE);
}

TEST_F(Explanations, TellNoMoreThanTheRolesAllow) {
  ASSERT_OK(server_.Enroll(Enrolment("ann", {PrintOf(1)})));
  v1::IdentifyRequest search = SearchFor(PrintOf(2));
  v1::VerifyRequest claim = Claim("ann", PrintOf(2));
  v1::CompareRequest pair = Pair(PrintOf(2), PrintOf(1));
  search.set_explain(true);
  claim.set_explain(true);
  CallAs("search,candidates");
  EXPECT_THAT(Try(search), Fails(Code::kPermissionDenied, "read"));
  EXPECT_THAT(Try(claim), Fails(Code::kPermissionDenied, "read"));
  EXPECT_THAT(Try(About<v1::IdentifyRequest>("ann")), Fails(Code::kPermissionDenied, "read"));
  EXPECT_TRUE(server_.Compare(pair).value().has_explanation());

  CallAs("search,read");
  EXPECT_THAT(server_.Identify(search).value().candidates(), IsEmpty());
  EXPECT_FALSE(server_.Verify(claim).value().has_explanation());
  const v1::CompareResponse withheld = server_.Compare(pair).value();
  EXPECT_TRUE(withheld.score_withheld() && withheld.score() == 0 && !withheld.has_explanation());
  pair.set_false_match_rate(1);
  EXPECT_THAT(Try(pair), Fails(Code::kPermissionDenied, "candidates"));
}

TEST_F(Comparisons, ScoreAsVerifyDoesAndStoreNothing) {
  for (const auto& [probe, reference] :
       {std::pair(PrintOf(1, 1), PrintOf(1)), std::pair(PrintOf(2), PrintOf(1)),
        std::pair(SweepOf(1, 1), SweepOf(1)), std::pair(SweepOf(1, 1), PngOf(1))}) {
    const v1::CompareResponse compared = server_.Compare(Pair(probe, reference)).value();
    EXPECT_EQ(server_.GetStats()->subject_count(), 0);
    const v1::Subject ann = server_.Enroll(Enrolment("ann", {reference})).value().subject();
    v1::VerifyRequest claim = Claim("ann", probe);
    claim.set_explain(true);
    const v1::VerifyResponse verified = server_.Verify(claim).value();
    EXPECT_EQ(compared.score(), verified.score());
    EXPECT_EQ(compared.explanation().DebugString(), verified.explanation().DebugString());
    EXPECT_EQ(compared.explanation().comparisons(0).path().empty(), !probe.has_sweep());
    EXPECT_EQ(compared.reference_fingers(0).DebugString(), ann.fingers(0).DebugString());
    ASSERT_OK(Try(About<v1::DeleteSubjectRequest>("ann")));
  }
  EXPECT_THAT(Try(Pair(PrintOf(1), {})), Fails(Code::kInvalidArgument, "reference sample 1: "));
}

TEST_F(Comparisons, CrossPositionsOnRequest) {
  v1::CompareRequest swapped = Pair(FingersOf(1, {2}, 0, 5)[0], FingerOf(1, 2));
  EXPECT_THAT(Try(swapped), Fails(Code::kInvalidArgument, "positions"));
  swapped.set_across_positions(true);
  EXPECT_TRUE(server_.Compare(swapped).value().is_match());

  ASSERT_OK(server_.Enroll(Enrolment("ann", {swapped.reference(0)})));
  v1::IdentifyRequest search = SearchFor(swapped.probe(0));
  v1::VerifyRequest claim = Claim("ann", swapped.probe(0));
  EXPECT_THAT(MatchesIn(server_.Identify(search)), IsEmpty());
  search.set_across_positions(true);
  claim.set_across_positions(true);
  EXPECT_THAT(MatchesIn(server_.Identify(search)), ElementsAre("ann"));
  EXPECT_TRUE(server_.Verify(claim).value().is_match());
}

TEST_F(SearchesById, LeaveOutThatSubjectAlone) {
  ASSERT_OK(Try(In<v1::CreateGalleryRequest>("watch")));
  ASSERT_OK(server_.Enroll(Enrolment("ann", FingersOf(1, {1, 2, 3}))));
  ASSERT_OK(server_.Enroll(Enrolment("alias", FingersOf(1, {1, 2, 3}, 1))));
  ASSERT_OK(server_.Enroll(In("watch", Enrolment("ann", FingersOf(1, {1, 2, 3}, 2)))));
  auto search = About<v1::IdentifyRequest>("ann");
  search.set_max_candidates(1);
  EXPECT_THAT(MatchesIn(server_.Identify(search)), ElementsAre("alias"));
  search.add_galleries("watch");
  EXPECT_THAT(MatchesIn(server_.Identify(search)), IsEmpty());
  search.set_subject_gallery("default");
  EXPECT_THAT(MatchesIn(server_.Identify(search)), ElementsAre("ann"));
  *search.add_samples() = PrintOf(1);
  EXPECT_THAT(Try(search), Fails(Code::kInvalidArgument, "samples or subject_id"));
  EXPECT_THAT(Try(About<v1::IdentifyRequest>("nobody")), Fails(Code::kNotFound, "nobody"));
}

}  // namespace
}  // namespace whorl::test
