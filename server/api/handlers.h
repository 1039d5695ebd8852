#ifndef WHORL_SERVER_API_HANDLERS_H_
#define WHORL_SERVER_API_HANDLERS_H_

#include <functional>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "server/api/metrics.h"
#include "server/api/roles.h"
#include "server/gallery/registry.h"
#include "storage/backups.h"
#include "whorl/v1/service.pb.h"

// One function for each RPC, called once access is decided. The API's comments are their contract.

namespace whorl::handlers {

struct Context {
  Registry& registry;
  Metrics& metrics;
  const BackupPolicy& backups;
  const Grants& grants;
  // True once the caller has gone or its deadline has passed. Asked from any thread.
  std::function<bool()> should_stop;
  // For the audit log, which gets more than some callers may: what the duplicate check found for
  // each entry of the request.
  std::map<int, v1::Refusal>& refusals;
  // The registry could not catch up, and the request allows that.
  bool is_stale = false;
};

absl::Status Enroll(const Context&, const v1::EnrollRequest&, v1::EnrollResponse&);
absl::Status BatchEnroll(const Context&, const v1::BatchEnrollRequest&, v1::BatchEnrollResponse&);
absl::Status UpdateSubject(const Context&, const v1::UpdateSubjectRequest&,
                           v1::UpdateSubjectResponse&);
absl::Status MarkDifferent(const Context&, const v1::MarkDifferentRequest&,
                           v1::MarkDifferentResponse&);
absl::Status DeleteSubject(const Context&, const v1::DeleteSubjectRequest&,
                           v1::DeleteSubjectResponse&);
absl::Status ImportSubjects(const Context&, const v1::ImportSubjectsRequest&,
                            v1::ImportSubjectsResponse&);

absl::Status Identify(const Context&, const v1::IdentifyRequest&, v1::IdentifyResponse&);
absl::Status Verify(const Context&, const v1::VerifyRequest&, v1::VerifyResponse&);
absl::Status SweepVerify(const Context&, const v1::SweepVerifyRequest&, v1::SweepVerifyResponse&);
absl::Status Compare(const Context&, const v1::CompareRequest&, v1::CompareResponse&);
absl::Status FindDuplicates(const Context&, const v1::FindDuplicatesRequest&,
                            v1::FindDuplicatesResponse&);

absl::Status GetSubject(const Context&, const v1::GetSubjectRequest&, v1::GetSubjectResponse&);
absl::Status ListSubjects(const Context&, const v1::ListSubjectsRequest&,
                          v1::ListSubjectsResponse&);
absl::Status ExportSubjects(const Context&, const v1::ExportSubjectsRequest&,
                            v1::ExportSubjectsResponse&);

absl::Status CreateGallery(const Context&, const v1::CreateGalleryRequest&,
                           v1::CreateGalleryResponse&);
absl::Status UpdateGallery(const Context&, const v1::UpdateGalleryRequest&,
                           v1::UpdateGalleryResponse&);
absl::Status DeleteGallery(const Context&, const v1::DeleteGalleryRequest&,
                           v1::DeleteGalleryResponse&);
absl::Status ListGalleries(const Context&, const v1::ListGalleriesRequest&,
                           v1::ListGalleriesResponse&);
absl::Status GetStats(const Context&, const v1::GetStatsRequest&, v1::GetStatsResponse&);
absl::Status Backup(const Context&, const v1::BackupRequest&, v1::BackupResponse&);
absl::Status Purge(const Context&, const v1::PurgeRequest&, v1::PurgeResponse&);

}  // namespace whorl::handlers

#endif  // WHORL_SERVER_API_HANDLERS_H_
