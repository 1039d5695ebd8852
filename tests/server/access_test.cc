// Callers, roles, rates and the audit log.

#include <google/protobuf/descriptor.h>

#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/server/local_server.h"

namespace whorl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Access = ServerTest;

TEST_F(Access, EveryRpcHasAHandlerAndARuleAndWantsAKnownCaller) {
  const auto& service = *v1::GetStatsRequest::descriptor()->file()->service(0);
  ASSERT_EQ(Methods().size(), service.method_count());
  server_.service().callers().Admit({});
  std::set<const Message*> request_types;
  for (int i = 0; i < service.method_count(); ++i) {
    const Method& method = Methods()[i];
    ASSERT_EQ(method.name, service.method(i)->name()) << "bind it in methods.cc";
    EXPECT_TRUE(request_types.insert(method.request).second) << "rules go by the request's type";
    ASSERT_TRUE(RolesNeeded(*method.request)) << method.name << " has no rule in roles.cc";
    EXPECT_EQ(Authorize({}, *method.request).ok(), method.lane == Lane::kInstant) << method.name;
    EXPECT_EQ(Try(*method.request).code(), Code::kUnauthenticated) << method.name;
  }
  EXPECT_THAT(Authorize({role::kAll}, v1::Sample()), Fails(Code::kPermissionDenied, "no rule"));
}

TEST_F(Access, EachRoleOpensItsOwnCallsOnly) {
  const auto allowed = [&](const std::string& roles) {
    CallAs(roles);
    std::string names;
    for (const Method& method : Methods()) {
      if (method.lane == Lane::kInstant) continue;
      if (!absl::IsPermissionDenied(Try(*method.request))) names += method.name + " ";
    }
    return names;
  };
  EXPECT_EQ(allowed("search"), "Identify Verify SweepVerify Compare ");
  EXPECT_EQ(allowed("enroll"), "Enroll BatchEnroll ");
  EXPECT_EQ(allowed("change"), "UpdateSubject DeleteSubject ");
  EXPECT_EQ(allowed("read"), "GetSubject ListSubjects ");
  EXPECT_EQ(allowed("adjudicate"), "MarkDifferent ");
  EXPECT_EQ(allowed("admin"), "CreateGallery UpdateGallery DeleteGallery Backup Purge ");
  EXPECT_EQ(allowed("candidates,exhaustive"), "");
  // These three hold nothing of the default gallery when they are empty.
  EXPECT_EQ(allowed("watch:all"), "BatchEnroll Compare ImportSubjects ");
  EXPECT_THAT(allowed("search,read"), HasSubstr("FindDuplicates"));
  EXPECT_THAT(allowed("admin,read"), HasSubstr("ExportSubjects"));
  EXPECT_THAT(allowed("admin,enroll"), HasSubstr("ImportSubjects"));
}

TEST_F(Access, EnrollingCannotTakeOverASubject) {
  CallAs("enroll");
  ASSERT_OK(server_.Enroll(Enrolment("ann", {PrintOf(1)})));
  for (const v1::EnrollMode mode : {v1::ENROLL_MODE_ADD, v1::ENROLL_MODE_REPLACE}) {
    v1::BatchEnrollRequest batch = Strangers(0, 2);
    *batch.add_requests() = Enrolment("ann", {PrintOf(2)}, mode);
    EXPECT_THAT(Try(batch), Fails(Code::kPermissionDenied, "change"));
    EXPECT_THAT(Try(batch.requests(2)), Fails(Code::kPermissionDenied, "change"));
  }
  EXPECT_EQ(server_.GetStats()->print_count(), 1);
}

TEST_F(Access, SearchingShowsMatchesOnlyAndNoOptionShowsMore) {
  ASSERT_OK(server_.Enroll(Enrolment("ann", {PrintOf(1), SweepOf(1)})));
  ASSERT_OK(server_.BatchEnroll(Strangers(0, 30)));
  auto search = SearchFor(PrintOf(1));
  auto claim = Claim("ann", PrintOf(2));
  auto sweep_claim = SweepClaim("ann", SweepOf(2));
  sweep_claim.set_include_path(true);
  CallAs("search,candidates");
  EXPECT_GT(server_.Identify(search)->candidates_size(), 1);
  EXPECT_FALSE(server_.Verify(claim)->score_withheld());

  CallAs("search");
  EXPECT_EQ(server_.Identify(search)->candidates_size(), 1);
  EXPECT_TRUE(server_.Verify(claim)->score_withheld());
  EXPECT_EQ(server_.Verify(claim)->score(), 0);
  v1::SweepVerifyResponse withheld = server_.SweepVerify(sweep_claim).value();
  EXPECT_GT(withheld.finger().stripe_count(), 0);
  withheld.clear_finger();
  EXPECT_EQ(withheld.ShortDebugString(), "score_withheld: true");
  EXPECT_GT(server_.Verify(Claim("ann", PrintOf(1)))->score(), 40);

  search.set_false_alarm_rate(0.002);
  claim.set_false_match_rate(0.001);
  sweep_claim.set_false_match_rate(1);
  for (const Message* lax : std::initializer_list<const Message*>{&search, &claim, &sweep_claim}) {
    EXPECT_THAT(Try(*lax), Fails(Code::kPermissionDenied, "candidates"));
  }
  search.set_false_alarm_rate(1e-6);
  EXPECT_OK(Try(search));
  search.set_effort(50);
  EXPECT_THAT(Try(search), Fails(Code::kPermissionDenied, "exhaustive"));
  search.clear_effort();
  search.set_exhaustive(true);
  EXPECT_THAT(Try(search), Fails(Code::kPermissionDenied, "exhaustive"));
}

TEST(Callers, AreKnownByTokenOrCertificate) {
  Callers callers;
  EXPECT_EQ(callers.Authenticate({})->grants.In("any"), role::kAll);
  const std::string line = AccessLine("olga", "read");
  callers.Admit(AccessList::Parse(line + "afis cert:afis.test search"));
  const auto name = [&](const Credentials& credentials) {
    return callers.Authenticate(credentials).value_or(Caller{"nobody"}).name;
  };
  EXPECT_EQ(name({"bearer  olga-token"}), "olga");
  EXPECT_EQ(name({"", {"other.test", "afis.test"}}), "afis");
  EXPECT_EQ(name({"Bearer wrong", {"afis.test"}}), "nobody");
  EXPECT_EQ(name({"Bearer " + line.substr(5, 71)}), "nobody");
  EXPECT_EQ(name({"Bearer cert:afis.test"}), "nobody");
  EXPECT_EQ(name({"olga-token"}), "nobody");
  EXPECT_EQ(name({}), "nobody");
}

TEST(AccessList, ReadsAFileAsPeopleSaveIt) {
  const std::string hash(64, 'A');
  const AccessList list = AccessList::Parse("\xEF\xBB\xBF# Callers\r\n\r\n  olga\tSHA256:" + hash +
                                            "  Search, enrol 2.5 # desk 3\r\n");
  ASSERT_OK(list.error);
  const Caller& olga = list.by_credential.at("sha256:" + std::string(64, 'a'));
  EXPECT_EQ(olga.name, "olga");
  EXPECT_EQ(olga.grants.In("default"), role::kSearch | role::kEnroll);
  EXPECT_EQ(olga.calls_per_second, 2.5);
}

TEST(AccessList, AGalleryHoldsForTheRolesAfterIt) {
  const AccessList list =
      AccessList::Parse("olga cert:o enroll Watch:search, read *: admin,staff:all 5");
  ASSERT_OK(list.error);
  const Grants& grants = list.by_credential.at("cert:o").grants;
  EXPECT_THAT(NamesOf(grants.In("default")), ElementsAre("enroll", "admin"));
  EXPECT_THAT(NamesOf(grants.In("watch")), ElementsAre("search", "read", "admin"));
  EXPECT_THAT(NamesOf(grants.In("other")), ElementsAre("admin"));
  EXPECT_EQ(grants.In("staff"), role::kAll);
}

TEST(AccessList, AWrongLineAdmitsNobodyAndIsNotQuoted) {
  for (const char* wrong :
       {"eve whorl_secret all", "eve sha256:secret all", "eve cert:secret", "eve cert:x secret",
        "eve cert:x all 0", "eve cert:x all nan", "eve cert: all", "eve cert:x secret!:all",
        "eve cert:x :all", "eve cert:afis.test all"}) {
    const AccessList list = AccessList::Parse(std::string("afis cert:afis.test read\n") + wrong);
    EXPECT_THAT(list.error, Fails(Code::kInvalidArgument, "line 2: ")) << wrong;
    EXPECT_THAT(list.error.ToString(), testing::Not(HasSubstr("secret")));
    EXPECT_EQ(list.by_credential.size(), 1);
    EXPECT_EQ(list.by_credential.at("cert:afis.test").grants.In("default"), role::kRead);
  }
}

TEST(Callers, EachHasARateOfItsOwn) {
  Callers callers(10);
  const auto allowed = [&](const Caller& caller, double second) {
    int count = 0;
    while (callers.Charge(caller, absl::UnixEpoch() + absl::Seconds(second)).ok()) ++count;
    return count;
  };
  EXPECT_EQ(allowed({"ann"}, 0), 10);
  EXPECT_EQ(allowed({"ann"}, 0.5), 5);
  EXPECT_EQ(allowed({"ann"}, 100), 10);
  EXPECT_EQ(allowed({"bob"}, 100), 10);
  const Caller slow{"eve", {}, 0.1};
  EXPECT_EQ(allowed(slow, 100), 1);
  EXPECT_EQ(allowed(slow, 109), 0);
  EXPECT_EQ(allowed(slow, 110), 1);
}

TEST(AuditLog, SaysWhoDidWhatToWhomAndFollowsRotation) {
  const Scratch scratch;
  const auto log = AuditLog::Open(scratch / "audit").value();
  LocalServer server({{scratch / "data"}}, {.audit_log = log.get()});
  ASSERT_OK(server.Start());
  server.service().callers().Admit(AccessList::Parse(AccessLine("olga", "enroll,search,read")));
  const auto take_lines = [&] {
    std::vector<std::string> lines;
    const std::string text = Contents(scratch / "audit");
    for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
      auto json = nlohmann::ordered_json::parse(line);
      EXPECT_EQ(json.erase("time") + json.erase("peer"), 2);
      lines.push_back(json.dump());
    }
    fs::remove(scratch / "audit");
    EXPECT_OK(log->FollowRotation());
    return lines;
  };

  server.origin = {{"Bearer olga-token"}, "ipv4:127.0.0.1:1", "r"};
  v1::BatchEnrollRequest batch;
  *batch.add_requests() = Enrolment("ann", {PrintOf(1)});
  batch.mutable_requests(0)->set_request_id("own");
  *batch.add_requests() = Enrolment("x\"\n", {PrintOf(2)});
  ASSERT_OK(server.BatchEnroll(batch));
  ASSERT_OK(server.Identify(SearchFor(PrintOf(1))));
  ASSERT_OK(server.Verify(Claim("ann", PrintOf(2))));
  ASSERT_OK(server.GetSubject(About<v1::GetSubjectRequest>("ann")));
  ASSERT_OK(server.GetStats());
  server.SubjectIds();
  server.Enroll(Enrolment("ann", {PrintOf(2)}, v1::ENROLL_MODE_REPLACE)).IgnoreError();
  const auto line = [](const char* method, const char* outcome, const char* rest) {
    return absl::StrCat(R"({"caller":"olga","method":")", method, R"(","outcome":")", outcome,
                        R"(","request_id":)", rest, "}");
  };
  EXPECT_THAT(
      take_lines(),
      ElementsAre(
          line("BatchEnroll", "OK", R"("own","subject_id":"ann","revision":1)"),
          line("BatchEnroll", "INVALID_ARGUMENT", R"("r","subject_id":"x\"\n")"),
          line("Identify", "OK", R"("r","matches":["ann"],"other_candidates":[])"),
          line("Verify", "OK", R"("r","subject_id":"ann","is_match":false)"),
          line("GetSubject", "OK", R"("r","subject_id":"ann","with_samples":false)"),
          line("ListSubjects", "OK", R"("r","subject_ids":["ann"])"),
          line("Enroll", "PERMISSION_DENIED", R"("r","subject_id":"ann","mode":"replace")")));
  EXPECT_THAT(take_lines(), IsEmpty());

  server.origin = {};
  for (int i = 0; i < 2000; ++i) server.GetStats().IgnoreError();
  const std::vector<std::string> strangers = take_lines();
  EXPECT_THAT(strangers.at(0), HasSubstr(R"("caller":null,"method":"GetStats","outcome":"UNAUTH)"));
  EXPECT_LT(strangers.size(), 1000);
}

}  // namespace
}  // namespace whorl::test
