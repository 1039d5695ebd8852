// The check at enrolment, its overrides, marks of different people, and FindDuplicates.

#include <atomic>
#include <latch>
#include <nlohmann/json.hpp>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "clients/cpp/client.h"
#include "tests/server/local_server.h"

namespace whorl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const std::vector<int> kRightHand = {1, 2, 3, 4, 5};

v1::EnrollRequest Checked(const std::string& id, const std::vector<v1::Sample>& samples,
                          v1::EnrollMode mode = v1::ENROLL_MODE_UNSPECIFIED) {
  v1::EnrollRequest request = Enrolment(id, samples, mode);
  request.set_check_duplicates(true);
  return request;
}

v1::MarkDifferentRequest Mark(const std::string& id, const std::string& other) {
  auto request = About<v1::MarkDifferentRequest>(id);
  request.set_other_subject_id(other);
  return request;
}

std::vector<std::string> Named(const absl::Status& refused) {
  const v1::Refusal refusal = RefusalOf(refused).value();
  std::vector<std::string> ids;
  for (const v1::Duplicate& one : refusal.duplicates()) ids.push_back(one.subject_id());
  return ids;
}

class Duplicates : public ServerTest {
 protected:
  void SetUp() override {
    ServerTest::SetUp();
    ASSERT_OK(server_.Enroll(Checked("ann", FingersOf(1, kRightHand))));
  }

  void RequireCheck() {
    v1::UpdateGalleryRequest request;
    request.mutable_settings()->set_require_duplicate_check(true);
    ASSERT_OK(Try(request));
  }

  // Each as "later=earlier", from small pages.
  std::vector<std::string> Pairs(v1::FindDuplicatesRequest request = {}) const {
    std::vector<std::string> pairs;
    size_t examined = 0;
    request.set_page_size(3);
    do {
      const auto page = server_.Call<v1::FindDuplicatesResponse>(request).value();
      for (const auto& pair : page.pairs())
        pairs.push_back(pair.subject_id() + "=" + pair.earlier_subject_id());
      examined += page.examined_count();
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    EXPECT_EQ(examined, server_.GetStats()->subject_count());
    std::ranges::sort(pairs);
    return pairs;
  }
};

TEST_F(Duplicates, AreRefusedByNameWhateverTheirPositions) {
  std::vector<v1::Sample> one_of_five = FingersOf(2, {1, 2, 3, 4});
  one_of_five.push_back(FingerOf(1, 5));
  for (const auto& samples :
       {FingersOf(1, kRightHand, 1), FingersOf(1, kRightHand, 1, 5), one_of_five}) {
    const absl::Status status = Try(Checked("alias", samples));
    EXPECT_THAT(status, Fails(Code::kAlreadyExists, "another id: \"ann\""));
    EXPECT_THAT(Named(status), ElementsAre("ann"));
    EXPECT_THAT(Try(Checked("", samples)), Fails(Code::kAlreadyExists, "ann"));
  }
  ASSERT_OK(Try(Checked("bob", FingersOf(2, {6}))));
  for (const auto mode :
       {v1::ENROLL_MODE_ADD, v1::ENROLL_MODE_REPLACE, v1::ENROLL_MODE_REPLACE_FINGERS}) {
    EXPECT_THAT(Try(Checked("bob", FingersOf(1, kRightHand, 1), mode)),
                Fails(Code::kAlreadyExists, "ann"));
    EXPECT_OK(Try(Checked("ann", FingersOf(1, kRightHand, mode), mode)));
  }
  EXPECT_THAT(server_.SubjectIds(), ElementsAre("ann", "bob"));
}

TEST_F(Duplicates, AFingerAddedAtAPositionMustMatchTheOneThere) {
  const auto other_index = Checked("ann", {FingerOf(1, 6), FingerOf(2, 2)}, v1::ENROLL_MODE_ADD);
  const absl::Status status = Try(other_index);
  EXPECT_THAT(status, Fails(Code::kFailedPrecondition, "does not match"));
  EXPECT_THAT(RefusalOf(status).value().mismatched_positions(), ElementsAre(2));
  EXPECT_EQ(server_.GetStats()->print_count(), 5);
  EXPECT_OK(Try(Checked("ann", {FingerOf(1, 6), FingerOf(1, 2, 1)}, v1::ENROLL_MODE_ADD)));
}

TEST_F(Duplicates, SweepsAreCheckedToo) {
  ASSERT_OK(Try(Checked("sue", {SweepOf(1)})));
  EXPECT_THAT(Try(Checked("alias", {SweepOf(1, 1)})), Fails(Code::kAlreadyExists, "sue"));
  ASSERT_OK(Try(Enrolment("alias", {SweepOf(1, 1)})));
  ASSERT_OK(Try(Checked("tom", {SweepOf(2)})));
  EXPECT_THAT(Pairs(), ElementsAre("alias=sue"));
}

TEST_F(Duplicates, OfConcurrentEnrolmentsOfOneFingerExactlyOneGetsIn) {
  RequireCheck();
  constexpr int kRivals = 4;
  for (int person = 10; person < 10 + Rounds("WHORL_RACES", 15); ++person) {
    std::atomic<int> stored = 0;
    std::latch start(kRivals);
    std::vector<std::jthread> rivals;
    rivals.reserve(kRivals);
    for (int k = 0; k < kRivals; ++k) {
      rivals.emplace_back([&, k] {
        const auto request = Enrolment(absl::StrCat(person, "-", k), {FingerOf(person, 1)});
        start.arrive_and_wait();
        const absl::Status status = Try(request);
        EXPECT_TRUE(status.ok() || absl::IsAlreadyExists(status)) << status;
        stored += status.ok() ? 1 : 0;
      });
    }
    rivals.clear();
    EXPECT_EQ(stored, 1);
  }
}

TEST_F(Duplicates, EachEntryOfABatchIsCheckedAgainstThoseBefore) {
  v1::BatchEnrollRequest batch;
  *batch.add_requests() = Enrolment("bob", FingersOf(2, kRightHand));
  *batch.add_requests() = Checked("bob2", FingersOf(2, kRightHand, 1));
  *batch.add_requests() = Checked("cat", FingersOf(3, kRightHand));
  *batch.add_requests() = Checked("cat2", FingersOf(3, kRightHand, 1));
  *batch.add_requests() = Enrolment("dan", FingersOf(4, kRightHand));
  const v1::BatchEnrollResponse response = server_.BatchEnroll(batch).value();
  EXPECT_THAT(Named(StatusOf(response.results(1))), ElementsAre("bob"));
  EXPECT_THAT(Named(StatusOf(response.results(3))), ElementsAre("cat"));
  EXPECT_THAT(server_.SubjectIds(), ElementsAre("ann", "bob", "cat", "dan"));
}

TEST_F(Duplicates, ARetryIsNoDuplicateOfItselfOrOfALaterAlias) {
  v1::EnrollRequest request = Checked("", FingersOf(2, kRightHand));
  request.set_request_id("once");
  const std::string id = server_.Enroll(request).value().subject().subject_id();
  ASSERT_OK(Try(Enrolment("alias", FingersOf(2, kRightHand, 1))));
  EXPECT_EQ(server_.Enroll(request).value().subject().subject_id(), id);
  EXPECT_OK(Try(Checked(id, FingersOf(2, kRightHand))));
  ASSERT_OK(Try(About<v1::DeleteSubjectRequest>(id)));
  EXPECT_OK(Try(request));
  EXPECT_THAT(server_.SubjectIds(), ElementsAre("ann", "alias"));
}

TEST_F(Duplicates, ADryRunGivesTheVerdictAndStoresNothing) {
  v1::EnrollRequest request = Checked("alias", FingersOf(1, kRightHand, 1));
  request.set_dry_run(true);
  request.set_request_id("once");
  EXPECT_THAT(Try(request), Fails(Code::kAlreadyExists, "ann"));
  request.set_check_duplicates(false);
  EXPECT_EQ(server_.Enroll(request).value().subject().fingers_size(), 5);
  ASSERT_OK(server_.Start());
  EXPECT_THAT(server_.SubjectIds(), ElementsAre("ann"));
  request.set_dry_run(false);
  ASSERT_OK(Try(request));
  EXPECT_THAT(server_.SubjectIds(), ElementsAre("ann", "alias"));
}

TEST_F(Duplicates, EveryPairIsListedOnceUnlessItIsMarked) {
  ASSERT_OK(server_.BatchEnroll(Strangers(0, 20)));
  ASSERT_OK(Try(Enrolment("ann2", FingersOf(1, kRightHand, 1))));
  ASSERT_OK(Try(Enrolment("ann3", FingersOf(1, kRightHand, 2))));
  ASSERT_OK(Try(Enrolment("bob", FingersOf(2, kRightHand))));
  ASSERT_OK(Try(Enrolment("swapped", FingersOf(2, kRightHand, 1, 5))));
  EXPECT_THAT(Pairs(), ElementsAre("ann2=ann", "ann3=ann", "ann3=ann2"));

  ASSERT_OK(Try(Mark("ann", "ann3")));
  ASSERT_OK(Try(Mark("ann3", "ann")));
  ASSERT_OK(server_.Start());
  v1::FindDuplicatesRequest thorough;
  thorough.set_across_positions(true);
  EXPECT_THAT(Pairs(thorough), ElementsAre("ann2=ann", "ann3=ann2", "swapped=bob"));
  const v1::Subject ann3 = server_.GetSubject(About<v1::GetSubjectRequest>("ann3"))->subject();
  EXPECT_THAT(ann3.different_from(), ElementsAre("ann"));
  EXPECT_EQ(ann3.revision(), 1);
  EXPECT_THAT(Named(Try(Checked("ann3", FingersOf(1, kRightHand, 3), v1::ENROLL_MODE_ADD))),
              ElementsAre("ann2"));

  v1::MarkDifferentRequest withdrawal = Mark("ann", "ann3");
  withdrawal.set_withdraw(true);
  ASSERT_OK(Try(withdrawal));
  EXPECT_EQ(Pairs().size(), 3);
}

TEST_F(Duplicates, AMarkEndsWithEitherSubject) {
  const v1::EnrollRequest twin = Enrolment("twin", FingersOf(1, kRightHand, 1));
  EXPECT_THAT(Try(Mark("ann", "twin")), Fails(Code::kNotFound, "twin"));
  EXPECT_THAT(Try(Mark("ann", "ann")), Fails(Code::kInvalidArgument, "same"));
  for (size_t round = 0; round <= kMaxDifferentFrom; ++round) {
    ASSERT_OK(Try(twin));
    ASSERT_OK(Try(Mark("ann", "twin")));
    ASSERT_OK(Try(About<v1::DeleteSubjectRequest>("twin")));
  }
  ASSERT_OK(Try(twin));
  EXPECT_THAT(Pairs(), ElementsAre("twin=ann"));
  EXPECT_THAT(server_.GetSubject(About<v1::GetSubjectRequest>("ann"))->subject().different_from(),
              IsEmpty());
}

TEST(DuplicateAudit, HasWhatTheCallerWasNotToldAndEveryOverride) {
  const Scratch scratch;
  const auto log = AuditLog::Open(scratch / "audit").value();
  LocalServer server({{scratch / "data"}}, {.audit_log = log.get()});
  ASSERT_OK(server.Start());
  auto creation = In<v1::CreateGalleryRequest>("voters");
  creation.mutable_settings()->set_require_duplicate_check(true);
  ASSERT_OK(server.Call<v1::CreateGalleryResponse>(creation));
  ASSERT_OK(server.Enroll(In("voters", Enrolment("ann", FingersOf(1, kRightHand)))));
  server.service().callers().Admit(
      AccessList::Parse(AccessLine("clerk", "search voters:enroll") +
                        AccessLine("judge", "voters:enroll,search,adjudicate")));
  const auto last_line = [&] {
    const std::vector<std::string> lines =
        absl::StrSplit(Contents(scratch / "audit"), '\n', absl::SkipEmpty());
    auto json = nlohmann::ordered_json::parse(lines.back());
    for (const char* field : {"time", "peer", "request_id"}) json.erase(field);
    return json.dump();
  };

  server.origin.credentials = {"Bearer clerk-token"};
  v1::EnrollRequest twin = In("voters", Enrolment("twin", FingersOf(1, kRightHand, 1)));
  (*twin.mutable_attributes())["name"] = "Secret";
  const absl::Status refused = server.Enroll(twin).status();
  EXPECT_THAT(refused.ToString(), Not(HasSubstr("ann")));
  EXPECT_THAT(Named(refused), IsEmpty());
  EXPECT_EQ(last_line(),
            R"({"caller":"clerk","method":"Enroll","outcome":"ALREADY_EXISTS","gallery":"voters",)"
            R"("subject_id":"twin","attributes":["name"],"duplicates":["ann"]})");
  v1::BatchEnrollRequest batch;
  *batch.add_requests() = twin;
  EXPECT_THAT(server.BatchEnroll(batch)->DebugString(), Not(HasSubstr("ann")));
  EXPECT_THAT(last_line(), HasSubstr(R"("duplicates":["ann"])"));
  EXPECT_THAT(server.Enroll(In("voters", Checked("twin", {}))),
              Fails(Code::kPermissionDenied, "search"));
  twin.set_override_reason("seen in person");
  EXPECT_THAT(server.Enroll(twin), Fails(Code::kPermissionDenied, "adjudicate"));

  server.origin.credentials = {"Bearer judge-token"};
  EXPECT_EQ(server.Enroll(twin).value().overridden().duplicates(0).subject_id(), "ann");
  EXPECT_THAT(
      last_line(),
      HasSubstr(
          R"("override_reason":"seen in person","attributes":["name"],"revision":1,"duplicates":["ann"]})"));
  v1::MarkDifferentRequest mark = In("voters", Mark("twin", "ann"));
  mark.set_reason("case 7");
  ASSERT_OK(server.Call<v1::MarkDifferentResponse>(mark));
  EXPECT_EQ(last_line(),
            R"({"caller":"judge","method":"MarkDifferent","outcome":"OK","gallery":"voters",)"
            R"("subject_id":"twin","other_subject_id":"ann","reason":"case 7"})");
}

}  // namespace
}  // namespace whorl::test
