// Attributes, and changing one finger of a subject.

#include <google/protobuf/util/message_differencer.h>

#include <map>
#include <thread>

#include "absl/strings/str_cat.h"
#include "core/image/grey_image.h"
#include "core/synth/image_synth.h"
#include "tests/sample/sample_files.h"
#include "tests/server/local_server.h"

namespace whorl::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using testing::UnorderedElementsAre;
using Records = ServerTest;

constexpr v1::EnrollMode kReplaceFingers = v1::ENROLL_MODE_REPLACE_FINGERS;

v1::EnrollRequest With(const Attributes& attributes, v1::EnrollRequest request) {
  request.mutable_attributes()->insert(attributes.begin(), attributes.end());
  return request;
}

v1::UpdateSubjectRequest Setting(const std::string& name, const std::string& value) {
  auto request = About<v1::UpdateSubjectRequest>("ann");
  (*request.mutable_set_attributes())[name] = value;
  return request;
}

v1::UpdateSubjectRequest Removing(int position) {
  auto request = About<v1::UpdateSubjectRequest>("ann");
  request.set_remove_position(static_cast<v1::FingerPosition>(position));
  return request;
}

Attributes AttributesOf(const v1::Subject& subject) {
  return {subject.attributes().begin(), subject.attributes().end()};
}

std::vector<int> PositionsOf(const v1::Subject& subject) {
  std::vector<int> positions;
  for (const v1::Finger& finger : subject.fingers()) positions.push_back(finger.position());
  return positions;
}

TEST_F(Records, AttributesOutliveChangesOfFingersAndRestarts) {
  const auto first = With({{"name", "Zo\u00eb\n\"<b>"}, {"born", "1990"}},
                          Enrolment("ann", {PrintOf(1), SweepOf(1)}));
  ASSERT_OK(Try(first));
  EXPECT_EQ(server_.Enroll(first).value().subject().revision(), 1);
  EXPECT_THAT(Try(With({{"born", "1991"}}, Enrolment("ann", {PrintOf(1), SweepOf(1)}))),
              Fails(Code::kAlreadyExists, "other attributes"));
  v1::UpdateSubjectRequest update = Setting("name", "Ann");
  update.add_remove_attributes("born");
  update.add_remove_attributes("never set");
  EXPECT_EQ(server_.UpdateSubject(update).value().subject().revision(), 2);
  EXPECT_EQ(server_.UpdateSubject(update).value().subject().revision(), 2);
  EXPECT_THAT(MatchesIn(server_.Identify(SearchFor(SweepOf(1, 1)))), ElementsAre("ann"));
  ASSERT_OK(Try(With({{"desk", ""}}, Enrolment("ann", {PrintOf(2)}, v1::ENROLL_MODE_REPLACE))));
  ASSERT_OK(server_.Start());

  v1::IdentifyRequest search = SearchFor(PrintOf(2));
  EXPECT_THAT(server_.Identify(search).value().candidates(0).attributes(), IsEmpty());
  search.set_include_attributes(true);
  EXPECT_THAT(server_.Identify(search).value().candidates(0).attributes(),
              UnorderedElementsAre(Pair("desk", ""), Pair("name", "Ann")));
  CallAs("search,enroll,change");
  EXPECT_THAT(Try(search), Fails(Code::kPermissionDenied, "read"));
  EXPECT_THAT(server_.Enroll(Enrolment("ann", {PrintOf(2)})).value().subject().attributes(),
              IsEmpty());
  EXPECT_THAT(server_.UpdateSubject(update).value().subject().attributes(), IsEmpty());
}

TEST_F(Records, AttributesAreSmall) {
  Attributes most;
  for (size_t i = 0; i < kMaxAttributes; ++i)
    most[absl::StrCat(std::string(62, 'n'), i)] = std::string(1024, 'v');
  ASSERT_OK(Try(With(most, Enrolment("ann", {PrintOf(1)}))));
  EXPECT_THAT(Try(Setting("one more", "")), Fails(Code::kInvalidArgument, "32 attributes"));
  EXPECT_THAT(Try(Setting("note", std::string(1025, 'v'))),
              Fails(Code::kInvalidArgument, "\"note\" has 1025"));
  for (const std::string& name : std::vector<std::string>{"", "a\nb", std::string(65, 'n')}) {
    EXPECT_THAT(Try(Setting(name, "")), Fails(Code::kInvalidArgument, "name"));
  }
  EXPECT_EQ(AttributesOf(WithSamples(server_, "ann")), most);

  // A page of such subjects stays within what any client takes.
  v1::BatchEnrollRequest batch = Strangers(0, 130);
  for (v1::EnrollRequest& entry : *batch.mutable_requests()) entry = With(most, entry);
  ASSERT_OK(Try(batch));
  v1::ListSubjectsRequest listing;
  listing.set_page_size(1000);
  EXPECT_LT(server_.Call<v1::ListSubjectsResponse>(listing).value().ByteSizeLong(), 4 << 20);
}

TEST_F(Records, OneFingerOfACardIsReplacedOrRemoved) {
  const auto finds = [&](const v1::Sample& sample) {
    return MatchesIn(server_.Identify(SearchFor(sample))).size() == 1;
  };
  ASSERT_OK(Try(Enrolment("ann", {CardOf(1, {1, 2, 3}), SweepOf(1), FingerOf(1, 2, 1)})));
  const auto replacement = Enrolment("ann", {FingerOf(2, 2)}, kReplaceFingers);
  EXPECT_THAT(PositionsOf(server_.Enroll(replacement).value().subject()), ElementsAre(1, 3, 0, 2));
  EXPECT_EQ(server_.Enroll(replacement).value().subject().revision(), 2);
  EXPECT_THAT(PositionsOf(server_.UpdateSubject(Removing(1)).value().subject()),
              ElementsAre(3, 0, 2));
  for (int run = 0; run < 2; ++run) {
    EXPECT_FALSE(finds(FingerOf(1, 1)) || finds(FingerOf(1, 2)));
    EXPECT_TRUE(finds(FingerOf(2, 2)) && finds(FingerOf(1, 3)) && finds(SweepOf(1, 1)));
    ASSERT_OK(server_.Start());
  }
  EXPECT_THAT(Try(Enrolment("ann", {PrintOf(5)}, kReplaceFingers)),
              Fails(Code::kInvalidArgument, "position"));
  EXPECT_THAT(Try(Removing(1)), Fails(Code::kFailedPrecondition, "no such finger"));
  EXPECT_THAT(Try(Removing(11)), Fails(Code::kInvalidArgument, "position"));
  ASSERT_OK(Try(Removing(0)));
  ASSERT_OK(Try(Removing(2)));
  EXPECT_THAT(Try(Removing(3)), Fails(Code::kFailedPrecondition, "no finger left"));
}

TEST_F(Records, TheOtherFingersOfACardKeepTheirImages) {
  const GreyImage kept = SyntheticFinger(1).Impression(0);
  v1::Sample card;
  card.set_file(Transaction({Type14({1, kept}), Type14({2, SyntheticFinger(2).Impression(0)})}));
  const v1::Finger before = server_.Enroll(Enrolment("ann", {card})).value().subject().fingers(0);
  ASSERT_OK(Try(Removing(2)));
  const v1::Subject ann = WithSamples(server_, "ann");
  ASSERT_EQ(ann.samples_size(), 1);
  EXPECT_TRUE(ann.samples(0).image().pixels() == RawPixels(kept));
  EXPECT_EQ(ann.fingers(0).position(), before.position());
  EXPECT_EQ(ann.fingers(0).minutia_count(), before.minutia_count());
  EXPECT_TRUE(server_.SweepVerify(SweepClaim("ann", SweepOf(1, 1))).value().is_match());
}

TEST_F(Records, ARetriedRemovalTakesOneFingerOnly) {
  ASSERT_OK(Try(Enrolment("ann", FingersOf(1, {1, 2, 3}))));
  auto removal = About<v1::UpdateSubjectRequest>("ann");
  removal.set_remove_finger_index(0);
  removal.set_request_id("once");
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(PositionsOf(server_.UpdateSubject(removal).value().subject()), ElementsAre(2, 3));
    ASSERT_OK(server_.Start());
  }
  removal.set_remove_finger_index(1);
  EXPECT_THAT(Try(removal), Fails(Code::kInvalidArgument, "request_id"));
  removal.set_request_id("twice");
  removal.set_expected_revision(1);
  EXPECT_THAT(Try(removal), Fails(Code::kAborted, "revision is 2"));
}

TEST_F(Records, ARemovalLosesNoFingerThatIsAddedMeanwhile) {
  for (int round = 0; round < 10; ++round) {
    ASSERT_OK(Try(Enrolment("ann", {CardOf(1, {1, 2, 3, 4, 5})}, v1::ENROLL_MODE_REPLACE)));
    std::jthread adder([&] {
      for (const int position : {6, 7, 8, 9})
        EXPECT_OK(Try(Enrolment("ann", {FingerOf(1, position)}, v1::ENROLL_MODE_ADD)));
    });
    for (const int position : {1, 2, 3, 4}) EXPECT_OK(Try(Removing(position)));
    adder.join();
    EXPECT_THAT(PositionsOf(WithSamples(server_, "ann")), ElementsAre(5, 6, 7, 8, 9));
  }
}

TEST_F(Records, AnImportBringsBackAttributesAndMarks) {
  ASSERT_OK(Try(With({{"name", "Ann"}}, Enrolment("ann", {CardOf(1, {1, 2})}))));
  ASSERT_OK(Try(Removing(1)));
  ASSERT_OK(server_.BatchEnroll(Strangers(0, 2)));
  auto mark = About<v1::MarkDifferentRequest>("ann");
  for (const char* other : {"stranger-0", "stranger-1"}) {
    mark.set_other_subject_id(other);
    ASSERT_OK(Try(mark));
  }
  const auto exported = [&] {
    return server_.Call<v1::ExportSubjectsResponse>(v1::ExportSubjectsRequest()).value();
  };
  const v1::ExportSubjectsResponse before = exported();
  server_.options.store.data_dir = scratch_ / "copy";
  ASSERT_OK(server_.Start());
  // As if it was interrupted and run again.
  for (const int count : {2, 3}) {
    v1::ImportSubjectsRequest import;
    import.mutable_subjects()->Add(before.subjects().begin(), before.subjects().begin() + count);
    ASSERT_OK(Try(import));
  }
  EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(exported(), before));
  EXPECT_THAT(before.subjects(0).different_from(), ElementsAre("stranger-0", "stranger-1"));
}

}  // namespace
}  // namespace whorl::test
