#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "server/api/fields.h"
#include "server/api/handlers.h"

namespace whorl::handlers {
namespace {

constexpr int kUsualPageSize = 100;
constexpr int kMaxPageSize = 1000;
// Under the 4 MiB that a gRPC client accepts unless it is told otherwise.
constexpr size_t kExportPageBytes = 3 << 20;

absl::Status SetSubject(const Gallery::Subject& subject, v1::Subject& out) {
  Describe(subject.record, out);
  for (const std::string& sample : subject.samples) {
    WHORL_ASSIGN_OR_RETURN(*out.add_samples(), ParseStoredSample(sample));
  }
  return absl::OkStatus();
}

absl::Status ListPage(const Gallery& gallery, const auto& request, int usual_size,
                      std::optional<size_t> max_bytes, auto& response) {
  Gallery::PageRequest wanted{.max_bytes = max_bytes};
  WHORL_ASSIGN_OR_RETURN(wanted.max_subjects,
                         ReadCount("page_size", request.page_size(), usual_size, kMaxPageSize));
  if (!request.page_token().empty() && !absl::SimpleAtoi(request.page_token(), &wanted.first)) {
    return absl::InvalidArgumentError("page_token is not one that this server gave");
  }
  WHORL_ASSIGN_OR_RETURN(const Gallery::Page page, gallery.List(wanted));
  for (const Gallery::Subject& subject : page.subjects) {
    WHORL_RETURN_IF_ERROR(SetSubject(subject, *response.add_subjects()));
  }
  if (page.next) response.set_next_page_token(absl::StrCat(*page.next));
  return absl::OkStatus();
}

}  // namespace

absl::Status GetSubject(const Context& context, const v1::GetSubjectRequest& request,
                        v1::GetSubjectResponse& response) {
  WHORL_RETURN_IF_ERROR(CheckSubjectId(request.subject_id()));
  WHORL_ASSIGN_OR_RETURN(const Gallery::Subject subject,
                         context.gallery.Get(request.subject_id(), request.include_samples()));
  return SetSubject(subject, *response.mutable_subject());
}

absl::Status ListSubjects(const Context& context, const v1::ListSubjectsRequest& request,
                          v1::ListSubjectsResponse& response) {
  return ListPage(context.gallery, request, kUsualPageSize, std::nullopt, response);
}

absl::Status ExportSubjects(const Context& context, const v1::ExportSubjectsRequest& request,
                            v1::ExportSubjectsResponse& response) {
  return ListPage(context.gallery, request, kMaxPageSize, kExportPageBytes, response);
}

absl::Status GetStats(const Context& context, const v1::GetStatsRequest& /*request*/,
                      v1::GetStatsResponse& response) {
  const Gallery::Stats stats = context.gallery.stats();
  response.set_subject_count(stats.subjects);
  response.set_print_count(stats.prints);
  response.set_sweep_count(stats.sweeps);
  response.set_index(context.gallery.index_name());
  response.set_sweep_matcher(std::string(context.gallery.samples().sweep_matcher().name()));
  response.set_index_memory_bytes(stats.memory_bytes);
  response.set_stale_subject_count(stats.stale_subjects);
  response.set_version(WHORL_VERSION);
  return absl::OkStatus();
}

absl::Status Backup(const Context& context, const v1::BackupRequest& /*request*/,
                    v1::BackupResponse& response) {
  if (context.backups.directory.empty()) {
    return absl::FailedPreconditionError("the server was started without --backup-dir");
  }
  WHORL_ASSIGN_OR_RETURN(const BackupInfo backup,
                         CreateBackup(context.gallery.store(), context.backups));
  context.metrics.SetLastBackup(backup.time);
  response.set_backup_id(backup.id);
  SetTime(backup.time, *response.mutable_create_time());
  response.set_size_bytes(backup.size_bytes);
  return absl::OkStatus();
}

absl::Status Purge(const Context& context, const v1::PurgeRequest& /*request*/,
                   v1::PurgeResponse& response) {
  WHORL_ASSIGN_OR_RETURN(const size_t count, context.gallery.Purge());
  response.set_purged_count(count);
  return absl::OkStatus();
}

}  // namespace whorl::handlers
