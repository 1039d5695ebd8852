// The rules of writing, and that searches follow them.

#include <map>
#include <thread>

#include "server/gallery/subject_ids.h"
#include "tests/server/writer.h"

namespace whorl::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Writes = ServerTest;
using Sweeps = ServerTest;

constexpr v1::EnrollMode kAdd = v1::ENROLL_MODE_ADD;
constexpr v1::EnrollMode kReplace = v1::ENROLL_MODE_REPLACE;

template <typename Request>
Request WithRequestId(Request request, const std::string& id) {
  request.set_request_id(id);
  return request;
}

TEST(SubjectIds, AgreesWithAMap) {
  Random random(1);
  SubjectIds ids;
  std::map<SubjectKey, std::string> model;
  for (int step = 0; step < 20'000; ++step) {
    const SubjectKey key = random.Below(700);
    const std::string id = std::to_string(random.Below(900)).append(key % 3 * 126, 'x');
    const auto owner = std::ranges::find(model, id, [](const auto& entry) { return entry.second; });
    ASSERT_EQ(ids.KeyOf(id), owner == model.end() ? std::nullopt : std::optional(owner->first));
    ASSERT_EQ(ids.IdOf(key).value_or(""), model.contains(key) ? model[key] : "");
    if (random.Chance(step / 5000 % 2 == 0 ? 0.2F : 0.95F)) {
      ids.Erase(key);
      model.erase(key);
    } else {
      ASSERT_EQ(ids.Insert(key, id), owner == model.end() && model.emplace(key, id).second);
    }
    ASSERT_EQ(ids.size(), model.size());
  }
}

TEST_F(Writes, RandomOnesAndRestartsAgreeWithAModel) {
  const int seed = Rounds("WHORL_SEED", 1);
  Random random(seed);
  Writer writer(0, 120, seed);
  const int steps = Rounds("WHORL_MODEL_STEPS", 400);
  for (int step = 0; step < steps && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    ASSERT_OK(writer.Step(server_));
    if (random.Chance(0.015F)) {
      ASSERT_OK(server_.Start());
    }
    if (random.Chance(0.01F)) {
      ASSERT_OK(server_.Purge());
    }
    writer.Check(server_, random.Chance(0.5F) ? writer.last_subject() : random.Below(120));
  }
  size_t subjects = 0;
  size_t prints = 0;
  writer.CountInto(subjects, prints);
  EXPECT_EQ(server_.SubjectIds().size(), subjects);
  EXPECT_EQ(server_.GetStats()->print_count(), prints);
}

TEST_F(Writes, ConcurrentOnesAreSeenByTheNextSearch) {
  ASSERT_OK(server_.BatchEnroll(Strangers(0, 200)));
  std::jthread chores([&](const std::stop_token& stop) {
    for (int i = 0; i < 20 && !stop.stop_requested(); ++i) {
      EXPECT_OK(server_.BatchEnroll(Strangers(200 + 50 * i, 50)));
      EXPECT_OK(server_.Purge());
      EXPECT_OK(server_.Backup());
    }
  });
  std::vector<std::jthread> threads(4);
  for (int i = 0; i < 4; ++i) {
    threads[i] = std::jthread([this, i] {
      Writer writer(i, 5, 1);
      for (int step = 0; step < 25; ++step) {
        EXPECT_OK(writer.Step(server_));
        writer.Check(server_, writer.last_subject());
      }
    });
  }
}

TEST_F(Writes, OfConcurrentOnesUnderOneIdExactlyOneGetsIn) {
  std::atomic<int> admitted = 0;
  std::vector<std::jthread> threads(8);
  for (int i = 0; i < 8; ++i) {
    threads[i] = std::jthread(
        [&, i] { admitted += server_.Enroll(Enrolment("ann", {PrintOf(i)})).ok() ? 1 : 0; });
  }
  threads.clear();
  EXPECT_EQ(admitted, 1);
  EXPECT_EQ(server_.GetStats()->print_count(), 1);
}

TEST_F(Writes, TheSameSamplesInAnyOrderAreOneEnrolment) {
  ASSERT_OK(server_.Enroll(Enrolment("ann", {PrintOf(1), PrintOf(2)})));
  for (const v1::EnrollMode mode : {v1::ENROLL_MODE_UNSPECIFIED, kAdd, kReplace}) {
    const auto again = server_.Enroll(Enrolment("ann", {PrintOf(2), PrintOf(1), PrintOf(2)}, mode));
    ASSERT_OK(again);
    EXPECT_EQ(again->subject().revision(), 1);
    EXPECT_EQ(again->subject().fingers_size(), 2);
  }
  EXPECT_THAT(server_.Enroll(Enrolment("ann", {PrintOf(1)})), Fails(Code::kAlreadyExists, "ann"));
}

TEST_F(Writes, AGeneratedIdIsTheSameForARetryOnly) {
  const auto id_for = [&](uint64_t finger, const std::string& request_id) {
    const auto request = WithRequestId(Enrolment("", {PrintOf(finger)}), request_id);
    return server_.Enroll(request).value().subject().subject_id();
  };
  const std::vector ids = {id_for(1, ""), id_for(1, "a"), id_for(1, "b"), id_for(2, "")};
  ASSERT_OK(server_.Start());
  EXPECT_EQ(id_for(1, ""), ids[0]);
  EXPECT_EQ(id_for(1, "b"), ids[2]);
  EXPECT_EQ(server_.SubjectIds(), ids);
}

TEST_F(Writes, ALateRetryUndoesNothing) {
  const auto enrolment = WithRequestId(Enrolment("ann", {PrintOf(1)}), "first");
  const auto deletion = WithRequestId(About<v1::DeleteSubjectRequest>("ann"), "second");
  ASSERT_OK(server_.Enroll(enrolment));
  ASSERT_OK(server_.DeleteSubject(deletion));
  ASSERT_OK(server_.Purge());
  ASSERT_OK(server_.Start());
  EXPECT_EQ(server_.Enroll(enrolment).value().subject().revision(), 1);
  EXPECT_THAT(server_.SubjectIds(), IsEmpty());

  ASSERT_OK(server_.Enroll(Enrolment("ann", {PrintOf(2)})));
  EXPECT_OK(server_.DeleteSubject(deletion));
  EXPECT_THAT(server_.SubjectIds(), ElementsAre("ann"));
  EXPECT_THAT(server_.Enroll(WithRequestId(Enrolment("bob", {PrintOf(1)}), "first")),
              Fails(Code::kInvalidArgument, "request_id"));
}

TEST_F(Writes, AReceiptLastsADayAndThenGoes) {
  ASSERT_OK(server_.Enroll(WithRequestId(Enrolment("ann", {PrintOf(1)}), "first")));
  Store& store = server_.registry().store();
  const absl::Time now = absl::Now();
  const auto is_kept = [&] { return Store::Reader(store).FindReceipt("first", now)->has_value(); };
  const absl::Time next_day = now + absl::Hours(24) - absl::Minutes(10);
  ASSERT_OK(store.ExpireReceipts(next_day));
  EXPECT_TRUE(Store::Reader(store).FindReceipt("first", next_day)->has_value());
  ASSERT_OK(store.ExpireReceipts(now + absl::Hours(48)));
  EXPECT_FALSE(is_kept());
}

TEST_F(Writes, AnUnexpectedRevisionAborts) {
  auto request = Enrolment("ann", {PrintOf(1)}, kReplace);
  request.set_expected_revision(1);
  EXPECT_THAT(server_.Enroll(request), Fails(Code::kAborted, "revision is 0"));
  request.set_expected_revision(0);
  ASSERT_OK(server_.Enroll(request));
  auto deletion = About<v1::DeleteSubjectRequest>("ann");
  deletion.set_expected_revision(2);
  EXPECT_THAT(server_.DeleteSubject(deletion), Fails(Code::kAborted, "revision is 1"));
}

TEST_F(Writes, EachEntryOfABatchSeesThoseBefore) {
  v1::BatchEnrollRequest batch;
  *batch.add_requests() = Enrolment("ann", {PrintOf(1)});
  *batch.add_requests() = Enrolment("ann", {PrintOf(2)});
  *batch.add_requests() = Enrolment("bad", {v1::Sample()});
  *batch.add_requests() = Enrolment("ann", {PrintOf(3)}, kReplace);
  *batch.add_requests() = WithRequestId(Enrolment("ann", {PrintOf(4)}, kAdd), "add");
  *batch.add_requests() = batch.requests(4);
  const auto response = server_.BatchEnroll(batch);
  ASSERT_OK(response);
  std::vector<std::string> outcomes;
  for (const v1::EnrollResult& result : response->results()) {
    outcomes.push_back(result.has_subject() ? absl::StrCat(result.subject().revision())
                                            : StatusCodeToString(Code{result.error().code()}));
  }
  EXPECT_THAT(outcomes, ElementsAre("1", "ALREADY_EXISTS", "INVALID_ARGUMENT", "2", "3", "3"));
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(MatchesIn(server_.Identify(SearchFor(PrintOf(1)))), IsEmpty());
    EXPECT_THAT(MatchesIn(server_.Identify(SearchFor(PrintOf(3)))), ElementsAre("ann"));
    EXPECT_THAT(MatchesIn(server_.Identify(SearchFor(PrintOf(4)))), ElementsAre("ann"));
    ASSERT_OK(server_.Start());
  }
}

TEST_F(Writes, ARestartLoadsEveryPartOfAGalleryWithGaps) {
  ASSERT_OK(server_.BatchEnroll(Strangers(0, 4200)));
  std::vector<Write> deletions;
  for (int i = 2040; i < 4100; ++i) {
    deletions.push_back(
        {*server_.registry().Find(""), Write::Kind::kDelete, absl::StrCat("stranger-", i)});
  }
  server_.registry().Commit(std::move(deletions));
  ASSERT_OK(server_.Start());
  EXPECT_EQ(server_.GetStats()->subject_count(), 2140);
  for (const int i : {0, 2039, 4100, 4199}) {
    const v1::EnrollRequest stranger = Strangers(i, 1).requests(0);
    EXPECT_EQ(MatchesIn(server_.Identify(SearchFor(stranger.samples(0)))).at(0),
              stranger.subject_id());
  }
}

TEST_F(Sweeps, FollowTheirSubjectThroughChangesAndRestarts) {
  const v1::Sample probe = SweepOf(1, 1);
  ASSERT_OK(server_.Enroll(Enrolment("ann", {PrintOf(1), SweepOf(1)})));
  ASSERT_OK(server_.Enroll(Enrolment("ann", {SweepOf(2)}, kAdd)));
  for (int run = 0; run < 2; ++run) {
    auto claim = SweepClaim("ann", probe);
    claim.set_include_path(true);
    const auto verdict = server_.SweepVerify(claim);
    ASSERT_OK(verdict);
    EXPECT_TRUE(verdict->is_match());
    EXPECT_EQ(verdict->finger_index(), 1);
    EXPECT_GT(verdict->path_size(), 10);
    EXPECT_THAT(MatchesIn(server_.Identify(SearchFor(probe))), ElementsAre("ann"));
    EXPECT_EQ(server_.GetStats()->sweep_count(), 2);
    ASSERT_OK(server_.Start());
  }
  ASSERT_OK(server_.Enroll(Enrolment("ann", {PrintOf(1)}, kReplace)));
  EXPECT_EQ(server_.GetStats()->sweep_count(), 0);
  EXPECT_THAT(server_.SweepVerify(SweepClaim("ann", probe)),
              Fails(Code::kFailedPrecondition, "no sweep"));
}

TEST_F(Sweeps, AreDerivedAgainForAnotherMatcher) {
  const v1::Sample sweep = SweepOf(1);
  ASSERT_OK(server_.Enroll(Enrolment("ann", {sweep})));
  EXPECT_THAT(server_.Verify(Claim("ann", PrintOf(1))), Fails(Code::kFailedPrecondition, "sweep"));
  for (const char* matcher : {"correlation2d", "default"}) {
    server_.options.sweep_matcher = matcher;
    ASSERT_OK(server_.Start());
    const auto verdict = server_.Verify(Claim("ann", sweep));
    ASSERT_OK(verdict);
    EXPECT_TRUE(verdict->is_match()) << matcher;
  }
}

}  // namespace
}  // namespace whorl::test
