// Limits, options and queues.

#include <cmath>
#include <future>
#include <latch>

#include "absl/strings/str_cat.h"
#include "tests/server/local_server.h"

namespace whorl::test {
namespace {

using testing::ElementsAre;
using Requests = ServerTest;

auto Invalid(const char* cause) { return Fails(Code::kInvalidArgument, cause); }

std::string Repeated(const std::string& bytes, size_t count) {
  std::string all;
  while (count-- > 0) all += bytes;
  return all;
}

TEST(Service, IsUnavailableUntilTheGalleryIsLoaded) {
  Service service({});
  for (const Method& method : Methods()) {
    EXPECT_THAT(service.Handle(method, ""), Fails(Code::kUnavailable, "loading"));
  }
}

TEST(ParseRequest, RefusesWhatWouldSwellInMemory) {
  v1::BatchEnrollRequest batch;
  const std::string empty_entry("\x0a\x00", 2);
  EXPECT_OK(ParseRequest(Repeated(empty_entry, kMaxListEntries), batch));
  EXPECT_THAT(ParseRequest(Repeated(empty_entry, kMaxListEntries + 1), batch),
              Invalid("more than 10000 requests"));

  batch.Clear();
  v1::EnrollRequest& entry = *batch.add_requests();
  for (int i = 0; i < 1000; ++i) entry.add_samples();
  EXPECT_THAT(ParseRequest(Repeated(batch.SerializeAsString(), 2000), batch), Invalid("2000000"));
  for (const char* unknown : {"\x78\x01", "\x08\x01"}) {
    EXPECT_THAT(ParseRequest(Repeated(unknown, kMaxRequestEntries + 1), batch), Invalid("2000000"));
  }
  for (const char* malformed : {"\x0a\x05\x0a", "{|", "\x0a\x03\x0a\x01\xff", "\xff"}) {
    EXPECT_THAT(ParseRequest(malformed, batch), Invalid("malformed"));
  }
}

TEST_F(Requests, UnknownFieldsAreNotStored) {
  v1::Sample sample = PrintOf(1);
  ASSERT_OK(server_.Enroll(Enrolment("ann", {sample})));
  ASSERT_TRUE(sample.MergeFromString("\x78\x01"));
  EXPECT_OK(server_.Enroll(Enrolment("ann", {sample})));
}

TEST_F(Requests, OptionsOutOfRangeAreRefused) {
  ASSERT_OK(server_.Enroll(Enrolment("ann", {PrintOf(1)})));
  const auto search = [&](auto setter, auto value) {
    v1::IdentifyRequest request = SearchFor(PrintOf(1));
    (request.*setter)(value);
    return server_.Identify(request);
  };
  using Search = v1::IdentifyRequest;
  EXPECT_THAT(search(&Search::set_max_candidates, 1001), Invalid("max_candidates"));
  EXPECT_OK(search(&Search::set_max_candidates, 1000));
  for (const float bad : {-1.0F, 181.0F, NAN, INFINITY}) {
    EXPECT_THAT(search(&Search::set_effort, bad), Invalid("effort"));
    EXPECT_THAT(search(&Search::set_false_alarm_rate, bad), Invalid("false_alarm_rate"));
    EXPECT_THAT(search(&Search::set_max_rotation_degrees, bad), Invalid("max_rotation_degrees"));
    v1::VerifyRequest claim = Claim("ann", PrintOf(1));
    claim.set_false_match_rate(bad);
    EXPECT_THAT(server_.Verify(claim), Invalid("false_match_rate"));
  }
  for (const float effort : {0.1F, 100.0F}) {
    EXPECT_THAT(MatchesIn(search(&Search::set_effort, effort)), ElementsAre("ann"));
  }
  v1::ListSubjectsRequest list;
  list.set_page_token("first");
  EXPECT_THAT(server_.Call<v1::ListSubjectsResponse>(list), Invalid("page_token"));
}

TEST_F(Requests, IdsAndCountsHaveLimits) {
  for (const std::string& id :
       {std::string(257, 'x'), std::string("a\x1b[2J"), std::string("a\xc2\x9b")}) {
    EXPECT_THAT(server_.Enroll(Enrolment(id, {PrintOf(1)})), Invalid("subject_id"));
  }
  EXPECT_OK(server_.Enroll(Enrolment("Zoë ©", {PrintOf(1)})));

  std::vector<v1::Sample> samples(kMaxSubjectFingers + 1);
  for (size_t i = 0; i < samples.size(); ++i) samples[i] = PrintOf(i);
  EXPECT_THAT(server_.Enroll(Enrolment("ann", samples)), Invalid("100 fingers"));
  samples.pop_back();
  EXPECT_OK(server_.Enroll(Enrolment("ann", samples)));
  EXPECT_THAT(server_.Enroll(Enrolment("ann", {PrintOf(500)}, v1::ENROLL_MODE_ADD)),
              Invalid("100 fingers"));
  v1::IdentifyRequest search;
  search.mutable_samples()->Add(samples.begin(), samples.begin() + kMaxProbeFingers + 1);
  EXPECT_THAT(server_.Identify(search), Invalid("20 fingers"));
}

TEST_F(Requests, AnAbandonedOneStoresAndReturnsNothing) {
  ASSERT_OK(server_.BatchEnroll(Strangers(0, 300)));
  const auto abandon = [&](const Message& request) {
    Service::Call call(server_.service(), *MethodFor(request), {});
    EXPECT_OK(call.Admit());
    EXPECT_OK(call.Read(request.SerializeAsString()));
    return call.Run([] { return true; }).status().code();
  };
  EXPECT_EQ(abandon(Enrolment("ann", {PrintOf(1)})), Code::kCancelled);
  EXPECT_EQ(abandon(Strangers(300, 10)), Code::kCancelled);
  EXPECT_EQ(abandon(SearchFor(PrintOf(1))), Code::kCancelled);
  EXPECT_EQ(server_.GetStats()->subject_count(), 300);
}

TEST(Lanes, DeepSearchesLeaveTheInteractiveOne) {
  v1::IdentifyRequest search;
  EXPECT_FALSE(IsDeepSearch(search));
  search.set_exhaustive(true);
  EXPECT_TRUE(IsDeepSearch(search));
}

TEST(WorkQueue, TakesNoMoreThanItsBoundsAndRunsAllThatItTook) {
  std::atomic<int> done = 0;
  std::latch gate(1);
  const auto job = [&] {
    gate.wait();
    ++done;
  };
  const auto overloaded = Fails(Code::kResourceExhausted, "overloaded");
  {
    WorkQueue queue({.threads = 2, .max_waiting = 3, .max_bytes = 100});
    EXPECT_OK(queue.Submit({job, 60}));
    EXPECT_THAT(queue.Submit({job, 60}), overloaded);
    for (int i = 0; i < 4; ++i) EXPECT_OK(queue.Submit({job, 10}));
    EXPECT_THAT(queue.Submit({job}), overloaded);
    gate.count_down();
  }
  EXPECT_EQ(done, 5);
}

TEST(WorkQueue, RefusesAJobThatWouldMissItsDeadlineByWaiting) {
  std::latch started(1);
  std::latch gate(1);
  WorkQueue queue({});
  EXPECT_OK(queue.Submit({[] { absl::SleepFor(absl::Milliseconds(160)); }, 0, absl::Now()}));
  EXPECT_OK(queue.Submit({[&] {
    started.count_down();
    gate.wait();
  }}));
  started.wait();
  EXPECT_FALSE(queue.CheckRoom(absl::Now() + absl::Milliseconds(20)).ok());
  EXPECT_OK(queue.CheckRoom(absl::Now() + absl::Hours(1)));
  gate.count_down();
}

}  // namespace
}  // namespace whorl::test
