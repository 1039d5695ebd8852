// Named galleries: their ids, searches, access, and life on the disk.

#include <set>
#include <thread>

#include "tests/server/local_server.h"

namespace whorl::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Galleries : public ServerTest {
 protected:
  void SetUp() override {
    ServerTest::SetUp();
    for (const char* name : {"staff", "watch"}) ASSERT_OK(Try(In<v1::CreateGalleryRequest>(name)));
    ASSERT_OK(server_.Enroll(Enrolment("ann", {PrintOf(1)})));
    ASSERT_OK(server_.Enroll(In("staff", Enrolment("ann", {PrintOf(2)}))));
    ASSERT_OK(server_.Enroll(In("watch", Enrolment("eve", {PrintOf(2), SweepOf(3)}))));
  }

  static v1::IdentifyRequest Among(const std::vector<std::string>& galleries,
                                   const v1::Sample& sample) {
    v1::IdentifyRequest request = SearchFor(sample);
    for (const std::string& gallery : galleries) request.add_galleries(gallery);
    return request;
  }

  // Each as "gallery/id".
  std::set<std::string> Found(const v1::IdentifyRequest& request) const {
    const v1::IdentifyResponse response = server_.Identify(request).value();
    std::set<std::string> found;
    for (const v1::Candidate& one : response.candidates()) {
      if (one.is_match()) found.insert(one.gallery() + "/" + one.subject_id());
    }
    return found;
  }

  std::vector<std::string> Names() const {
    const v1::ListGalleriesResponse listed = server_.ListGalleries().value();
    std::vector<std::string> names;
    for (const v1::Gallery& gallery : listed.galleries()) names.push_back(gallery.name());
    return names;
  }

  void ExpectAllInPlace() const {
    EXPECT_THAT(Names(), ElementsAre("default", "staff", "watch"));
    EXPECT_THAT(Found(SearchFor(PrintOf(1))), ElementsAre("default/ann"));
    EXPECT_THAT(Found(SearchFor(PrintOf(2))), IsEmpty());
    EXPECT_THAT(Found(Among({"staff"}, PrintOf(2))), ElementsAre("staff/ann"));
    EXPECT_THAT(Found(Among({"watch", "", "staff", "watch"}, PrintOf(2))),
                ElementsAre("staff/ann", "watch/eve"));
    EXPECT_THAT(Found(Among({"staff", "watch"}, SweepOf(3, 1))), ElementsAre("watch/eve"));
    EXPECT_THAT(server_.SubjectIds(), ElementsAre("ann"));
    EXPECT_TRUE(server_.Verify(In("staff", Claim("ann", PrintOf(2))))->is_match());
    EXPECT_FALSE(server_.Verify(Claim("ann", PrintOf(2)))->is_match());
  }
};

TEST_F(Galleries, KeepTheirSubjectsApartThroughRestartsBackupsAndNewKeys) {
  auto strict = In<v1::UpdateGalleryRequest>("staff");
  strict.mutable_settings()->set_require_duplicate_check(true);
  ASSERT_OK(Try(strict));
  ExpectAllInPlace();
  ASSERT_OK(server_.Backup());
  server_.Stop();
  const Store::Options secret = {scratch_ / "secret", *Key::Parse(std::string(64, '1'))};
  ASSERT_OK(RestoreBackup(backups_, std::nullopt, {scratch_ / "restored"}));
  ASSERT_OK(Rekey({scratch_ / "restored"}, secret));
  for (const fs::path& file : FilesIn(secret.data_dir)) {
    EXPECT_EQ(Contents(file).find("watch"), std::string::npos) << file;
  }
  server_.options.store = secret;
  ASSERT_OK(server_.Start());
  ExpectAllInPlace();
  EXPECT_THAT(server_.Enroll(In("staff", Enrolment("bob", {PrintOf(2)}))),
              Fails(Code::kAlreadyExists, "ann"));
  ASSERT_OK(server_.Enroll(In("staff", Enrolment("bob", {PrintOf(4)}))));
  ExpectAllInPlace();
}

TEST_F(Galleries, NoPageTokenLeadsIntoAnother) {
  auto request = In<v1::ListSubjectsRequest>("staff");
  EXPECT_EQ(server_.Call<v1::ListSubjectsResponse>(request)->subjects_size(), 1);
  for (const SubjectKey token : {BaseKeyOf(1), BaseKeyOf(2), -BaseKeyOf(1), ~SubjectKey{0}}) {
    request.set_page_token(std::to_string(token));
    EXPECT_THAT(server_.Call<v1::ListSubjectsResponse>(request).value().subjects(), IsEmpty());
  }
}

TEST_F(Galleries, AMatchAllowsForTheSubjectsOfAllThatAreSearched) {
  v1::BatchEnrollRequest crowd = Strangers(0, 999);
  for (v1::EnrollRequest& entry : *crowd.mutable_requests()) entry.set_gallery("watch");
  ASSERT_OK(server_.BatchEnroll(crowd));
  // A stranger who does well enough among ten subjects, and not among a thousand.
  v1::IdentifyRequest search;
  double score = 0;
  for (uint64_t finger = 10; score < 11 || score > 29; ++finger) {
    search = SearchFor(PrintOf(finger));
    score = server_.Identify(search).value().candidates(0).score();
  }
  search.set_false_alarm_rate(1);
  EXPECT_TRUE(Found(search).contains("default/ann"));
  search.add_galleries("default");
  search.add_galleries("watch");
  search.set_max_candidates(1000);
  EXPECT_FALSE(Found(search).contains("default/ann"));
}

TEST_F(Galleries, AreMadeAndRemovedWithCare) {
  auto creation = In<v1::CreateGalleryRequest>("staff");
  EXPECT_OK(Try(creation));
  creation.mutable_settings()->set_false_alarm_rate(1e-6);
  EXPECT_THAT(Try(creation), Fails(Code::kAlreadyExists, "other settings"));
  creation.mutable_settings()->set_false_alarm_rate(0.5);
  EXPECT_THAT(Try(creation), Fails(Code::kInvalidArgument, "false_alarm_rate"));
  for (const std::string& name :
       std::vector<std::string>{"", "Staff", "../x", "a b", "*", std::string(65, 'a')}) {
    EXPECT_THAT(Try(In<v1::CreateGalleryRequest>(name)), Fails(Code::kInvalidArgument, "name"));
  }
  EXPECT_THAT(server_.Enroll(In("stuff", Enrolment("bob", {PrintOf(4)}))),
              Fails(Code::kNotFound, "no gallery \"stuff\""));

  const auto deletion = In<v1::DeleteGalleryRequest>("staff");
  EXPECT_THAT(Try(deletion), Fails(Code::kFailedPrecondition, "has subjects"));
  EXPECT_THAT(Try(In<v1::DeleteGalleryRequest>("default")),
              Fails(Code::kFailedPrecondition, "default"));
  ASSERT_OK(Try(In("staff", About<v1::DeleteSubjectRequest>("ann"))));
  EXPECT_TRUE(server_.Call<v1::DeleteGalleryResponse>(deletion).value().existed());
  EXPECT_FALSE(server_.Call<v1::DeleteGalleryResponse>(deletion).value().existed());
  EXPECT_EQ(server_.Purge().value().purged_count(), 1);
  ASSERT_OK(server_.Start());
  EXPECT_THAT(Names(), ElementsAre("default", "watch"));

  for (size_t count = 2; count < kMaxGalleries; ++count) {
    ASSERT_OK(Try(In<v1::CreateGalleryRequest>(std::to_string(count))));
  }
  EXPECT_THAT(Try(In<v1::CreateGalleryRequest>("staff")), Fails(Code::kFailedPrecondition, "256"));
}

TEST_F(Galleries, AWriteAndADeletionOfItsGalleryNeverBothSucceed) {
  for (int round = 0; round < 30; ++round) {
    const std::string name = std::to_string(round);
    ASSERT_OK(Try(In<v1::CreateGalleryRequest>(name)));
    absl::Status enrolled;
    std::jthread writer([&] { enrolled = Try(In(name, Enrolment("bob", {PrintOf(4)}))); });
    absl::SleepFor(absl::Microseconds(20 * round));
    const absl::Status deleted = Try(In<v1::DeleteGalleryRequest>(name));
    writer.join();
    EXPECT_NE(enrolled.ok(), deleted.ok()) << enrolled << deleted;
  }
  EXPECT_OK(server_.Start());
}

TEST_F(Galleries, RolesHoldInTheirOwnGalleryOnly) {
  CallAs("all");
  EXPECT_THAT(Names(), ElementsAre("default"));
  EXPECT_TRUE(server_.ListGalleries()->is_partial());
  // Alike whether the gallery exists or not.
  for (const char* gallery : {"watch", "none"}) {
    const auto denied = Fails(Code::kPermissionDenied, std::string("in gallery \"") + gallery);
    for (const Method& method : Methods()) {
      const std::unique_ptr<Message> request(method.request->New());
      const auto* const field = request->GetDescriptor()->FindFieldByName("gallery");
      if (field == nullptr) continue;
      request->GetReflection()->SetString(request.get(), field, gallery);
      EXPECT_THAT(Try(*request), denied) << method.name;
    }
    EXPECT_THAT(Try(Among({"default", gallery}, PrintOf(2))), denied);
    auto by_id = About<v1::IdentifyRequest>("eve");
    by_id.set_subject_gallery(gallery);
    EXPECT_THAT(Try(by_id), denied);
    v1::BatchEnrollRequest batch = Strangers(0, 2);
    batch.mutable_requests(1)->set_gallery(gallery);
    EXPECT_THAT(Try(batch), denied);
    v1::ImportSubjectsRequest import;
    import.add_subjects()->set_gallery(gallery);
    EXPECT_THAT(Try(import), denied);
  }

  CallAs("staff:search,candidates watch:search");
  EXPECT_THAT(Names(), ElementsAre("staff", "watch"));
  EXPECT_FALSE(server_.ListGalleries()->is_partial());
  EXPECT_EQ(server_.GetStats()->subject_count(), 2);
  EXPECT_THAT(Try(SearchFor(PrintOf(1))), Fails(Code::kPermissionDenied, "\"default\""));
  EXPECT_EQ(server_.Identify(Among({"staff"}, PrintOf(9)))->candidates_size(), 1);
  EXPECT_EQ(server_.Identify(Among({"staff", "watch"}, PrintOf(9)))->candidates_size(), 0);
  EXPECT_TRUE(server_.Verify(In("watch", Claim("eve", PrintOf(9))))->score_withheld());
}

TEST_F(Galleries, ARequestIdIsForOneGallery) {
  v1::EnrollRequest request = Enrolment("bob", {PrintOf(4)});
  request.set_request_id("once");
  ASSERT_OK(Try(request));
  EXPECT_THAT(Try(In("staff", request)), Fails(Code::kInvalidArgument, "request_id"));
}

}  // namespace
}  // namespace whorl::test
