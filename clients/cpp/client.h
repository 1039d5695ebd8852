#ifndef WHORL_CLIENTS_CPP_CLIENT_H_
#define WHORL_CLIENTS_CPP_CLIENT_H_

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "clients/cpp/client_options.h"
#include "whorl/v1/service.pb.h"

namespace whorl {

// A connection to a Whorl server. Thread-safe; copies share the connection.
//
// The messages and the errors are those of proto/whorl/v1. A call that fails as UNAVAILABLE or
// RESOURCE_EXHAUSTED is tried again within ClientOptions::retry_window. That is safe for writes
// too: one without a request_id is given one, so it takes effect once.
//
// A write that still ends as UNAVAILABLE or DEADLINE_EXCEEDED may or may not have taken effect. To
// try it again later, choose its request_id yourself.
class Client {
 public:
  // INVALID_ARGUMENT for bad options; UNAVAILABLE, with the cause, if there is no connection.
  static absl::StatusOr<Client> Connect(const ClientOptions& options = {});

  absl::StatusOr<v1::EnrollResponse> Enroll(v1::EnrollRequest request) const;
  // An error is about the whole call; each request's own outcome is in the response.
  absl::StatusOr<v1::BatchEnrollResponse> BatchEnroll(v1::BatchEnrollRequest request) const;
  absl::StatusOr<v1::UpdateSubjectResponse> UpdateSubject(v1::UpdateSubjectRequest request) const;
  absl::Status DeleteSubject(v1::DeleteSubjectRequest request) const;

  absl::StatusOr<v1::IdentifyResponse> Identify(const v1::IdentifyRequest& request) const;
  absl::StatusOr<v1::VerifyResponse> Verify(const v1::VerifyRequest& request) const;
  absl::StatusOr<v1::SweepVerifyResponse> SweepVerify(const v1::SweepVerifyRequest& request) const;
  absl::StatusOr<v1::CompareResponse> Compare(const v1::CompareRequest& request) const;

  absl::StatusOr<v1::GetSubjectResponse> GetSubject(const v1::GetSubjectRequest& request) const;
  // Visits every page from the one that `request` names, until the last or the first error.
  absl::Status ListSubjects(
      v1::ListSubjectsRequest request,
      absl::FunctionRef<absl::Status(const v1::ListSubjectsResponse&)> visit) const;
  absl::StatusOr<v1::GetStatsResponse> GetStats() const;

  // Pages as ListSubjects does.
  absl::Status FindDuplicates(
      v1::FindDuplicatesRequest request,
      absl::FunctionRef<absl::Status(const v1::FindDuplicatesResponse&)> visit) const;
  absl::Status MarkDifferent(v1::MarkDifferentRequest request) const;

  absl::StatusOr<v1::CreateGalleryResponse> CreateGallery(
      const v1::CreateGalleryRequest& request) const;
  absl::StatusOr<v1::UpdateGalleryResponse> UpdateGallery(
      const v1::UpdateGalleryRequest& request) const;
  absl::StatusOr<v1::DeleteGalleryResponse> DeleteGallery(
      const v1::DeleteGalleryRequest& request) const;
  absl::StatusOr<v1::ListGalleriesResponse> ListGalleries() const;

  absl::StatusOr<v1::BackupResponse> Backup() const;
  absl::StatusOr<v1::PurgeResponse> Purge() const;
  // Pages as ListSubjects does.
  absl::Status ExportSubjects(
      v1::ExportSubjectsRequest request,
      absl::FunctionRef<absl::Status(const v1::ExportSubjectsResponse&)> visit) const;
  absl::StatusOr<v1::ImportSubjectsResponse> ImportSubjects(
      const v1::ImportSubjectsRequest& request) const;

 private:
  class Caller;

  explicit Client(std::shared_ptr<const Caller> caller) : caller_(std::move(caller)) {}

  std::shared_ptr<const Caller> caller_;
};

// What one entry of a batch came to.
absl::Status StatusOf(const v1::EnrollResult& result);

// What the duplicate check found, if that is why Enroll or an entry of a batch came to `status`.
std::optional<v1::Refusal> RefusalOf(const absl::Status& status);

// 128 random bits as text.
std::string NewRequestId();

// INVALID_ARGUMENT unless `subject_id` is UTF-8, without which a request cannot even be parsed. The
// server has further rules. Client checks this itself, but fails a whole batch for one such id.
absl::Status CheckIdEncoding(const std::string& subject_id);

}  // namespace whorl

#endif  // WHORL_CLIENTS_CPP_CLIENT_H_
