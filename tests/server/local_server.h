#ifndef WHORL_TESTS_SERVER_LOCAL_SERVER_H_
#define WHORL_TESTS_SERVER_LOCAL_SERVER_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/base/status_macros.h"
#include "server/api/service.h"
#include "server/gallery/local_registry.h"
#include "whorl/v1/service.pb.h"

namespace whorl::test {

namespace fs = std::filesystem;
using Code = absl::StatusCode;

inline absl::Status ToStatus(const absl::Status& status) { return status; }
template <typename T>
const absl::Status& ToStatus(const absl::StatusOr<T>& result) {
  return result.status();
}

MATCHER_P2(Fails, code, words, "") {
  *result_listener << ToStatus(arg);
  return ToStatus(arg).code() == code &&
         std::string(ToStatus(arg).message()).find(words) != std::string::npos;
}

#define ASSERT_OK(result) ASSERT_EQ(::whorl::test::ToStatus(result), absl::OkStatus())
#define EXPECT_OK(result) EXPECT_EQ(::whorl::test::ToStatus(result), absl::OkStatus())

// A folder that lasts as long as this does.
class Scratch {
 public:
  Scratch();
  ~Scratch();

  fs::path operator/(const std::string& name) const { return path_ / name; }

 private:
  fs::path path_;
};

std::string Contents(const fs::path& file);
// Those under `folder` whose names end in `suffix`.
std::vector<fs::path> FilesIn(const fs::path& folder, const std::string& suffix = "");
// `quick`, unless the environment variable `name` asks for another number.
int Rounds(const char* name, int quick);

v1::Sample PrintOf(uint64_t finger, int impression = 0);
// An impression of the finger that `person` has at `position`.
v1::Sample FingerOf(uint64_t person, int position, int impression = 0);
// The same for each of `positions`, with every sample labelled `shift` positions further on.
std::vector<v1::Sample> FingersOf(uint64_t person, const std::vector<int>& positions,
                                  int impression = 0, int shift = 0);
// One record with the first impression of each.
v1::Sample CardOf(uint64_t person, const std::vector<int>& positions);
v1::Sample PngOf(uint64_t finger, int impression = 0);
v1::Sample SweepOf(uint64_t finger, int impression = 0);
v1::EnrollRequest Enrolment(const std::string& id, const std::vector<v1::Sample>& samples,
                            v1::EnrollMode mode = v1::ENROLL_MODE_UNSPECIFIED);
v1::IdentifyRequest SearchFor(const v1::Sample& sample);
v1::VerifyRequest Claim(const std::string& id, const v1::Sample& sample);
v1::SweepVerifyRequest SweepClaim(const std::string& id, const v1::Sample& sweep);
// `count` subjects whose fingers no test uses, numbered from `first`.
v1::BatchEnrollRequest Strangers(int first, int count);

template <typename Request>
Request About(const std::string& id) {
  Request request;
  request.set_subject_id(id);
  return request;
}

template <typename Request>
Request In(const std::string& gallery, Request request = {}) {
  request.set_gallery(gallery);
  return request;
}

// A line of an access file for the token NAME-token.
std::string AccessLine(const std::string& name, const std::string& rest);

// The ids of the matches, best first.
std::vector<std::string> MatchesIn(const absl::StatusOr<v1::IdentifyResponse>& response);

// A service on a gallery, in this process. Its calls are named as the client's are.
class LocalServer {
 public:
  explicit LocalServer(LocalRegistry::Options options, Service::Options service_options = {})
      : options(std::move(options)), service_options_(std::move(service_options)) {}

  // Stops it first if it runs.
  absl::Status Start();
  void Stop();

  LocalRegistry& registry() const { return *registry_; }
  Service& service() const { return *service_; }

  template <typename Response>
  absl::StatusOr<Response> Call(const Message& request) const {
    WHORL_ASSIGN_OR_RETURN(
        const std::string bytes,
        service_->Handle(*MethodFor(request), request.SerializeAsString(), origin));
    Response response;
    EXPECT_TRUE(response.ParseFromString(bytes));
    return response;
  }

  auto Enroll(const v1::EnrollRequest& in) const { return Call<v1::EnrollResponse>(in); }
  auto BatchEnroll(const v1::BatchEnrollRequest& in) const {
    return Call<v1::BatchEnrollResponse>(in);
  }
  absl::Status DeleteSubject(const v1::DeleteSubjectRequest& in) const {
    return Call<v1::DeleteSubjectResponse>(in).status();
  }
  auto Identify(const v1::IdentifyRequest& in) const { return Call<v1::IdentifyResponse>(in); }
  auto Verify(const v1::VerifyRequest& in) const { return Call<v1::VerifyResponse>(in); }
  auto SweepVerify(const v1::SweepVerifyRequest& in) const {
    return Call<v1::SweepVerifyResponse>(in);
  }
  auto GetSubject(const v1::GetSubjectRequest& in) const {
    return Call<v1::GetSubjectResponse>(in);
  }
  auto Compare(const v1::CompareRequest& in) const { return Call<v1::CompareResponse>(in); }
  auto UpdateSubject(const v1::UpdateSubjectRequest& in) const {
    return Call<v1::UpdateSubjectResponse>(in);
  }
  auto ListGalleries() const { return Call<v1::ListGalleriesResponse>(v1::ListGalleriesRequest()); }
  auto GetStats() const { return Call<v1::GetStatsResponse>(v1::GetStatsRequest()); }
  auto Backup() const { return Call<v1::BackupResponse>(v1::BackupRequest()); }
  auto Purge() const { return Call<v1::PurgeResponse>(v1::PurgeRequest()); }

  // In the order of ListSubjects, read in small pages.
  std::vector<std::string> SubjectIds() const;

  LocalRegistry::Options options;  // For the next Start.
  Origin origin;                   // Of every call.

 private:
  const Service::Options service_options_;
  std::unique_ptr<LocalRegistry> registry_;
  std::unique_ptr<Service> service_;
};

v1::Subject WithSamples(const LocalServer& server, const std::string& id);

// Starts each test with an empty gallery.
class ServerTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(server_.Start()); }

  // From now on calls are Olga's, with these roles.
  void CallAs(const std::string& roles);
  absl::Status Try(const Message& request) const;

  const Scratch scratch_;
  const fs::path data_ = scratch_ / "data";
  const fs::path backups_ = scratch_ / "backups";
  LocalServer server_{{{data_}}, {.backups = {backups_, 2}}};
};

}  // namespace whorl::test

#endif  // WHORL_TESTS_SERVER_LOCAL_SERVER_H_
