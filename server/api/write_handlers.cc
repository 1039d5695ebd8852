#include <google/protobuf/util/time_util.h>

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "server/api/fields.h"
#include "server/api/handlers.h"

namespace whorl::handlers {
namespace {

using google::protobuf::RepeatedPtrField;
using google::protobuf::util::TimeUtil;

// A batch is committed in parts of this many, which bounds the wait of other writers.
constexpr int kWritesPerCommit = 2000;

absl::StatusOr<Write::Kind> KindOf(v1::EnrollMode mode) {
  if (mode == v1::ENROLL_MODE_UNSPECIFIED) return Write::Kind::kCreate;
  if (mode == v1::ENROLL_MODE_ADD) return Write::Kind::kAdd;
  if (mode == v1::ENROLL_MODE_REPLACE) return Write::Kind::kReplace;
  return absl::InvalidArgumentError(absl::StrCat("there is no mode ", mode));
}

absl::StatusOr<absl::Time> ReadTime(const google::protobuf::Timestamp& time) {
  if (time.seconds() < TimeUtil::kTimestampMinSeconds ||
      time.seconds() > TimeUtil::kTimestampMaxSeconds || time.nanos() < 0 ||
      time.nanos() >= 1'000'000'000) {
    return absl::InvalidArgumentError("a time is out of range");
  }
  return absl::FromUnixSeconds(time.seconds()) + absl::Microseconds(time.nanos() / 1000);
}

// Empty asks for a generated one.
absl::StatusOr<std::string> SubjectIdOf(const v1::EnrollRequest& request) {
  std::string id = request.subject_id();
  if (!request.subject_id_field().empty()) {
    if (!id.empty()) return absl::InvalidArgumentError("give subject_id or subject_id_field");
    WHORL_ASSIGN_OR_RETURN(id, ReadSubjectId(request.samples(), request.subject_id_field()));
  } else if (id.empty()) {
    return id;
  }
  WHORL_RETURN_IF_ERROR(CheckSubjectId(id));
  return id;
}

absl::StatusOr<Write> WriteOf(const SampleReader& reader, const v1::EnrollRequest& request,
                              Notices& notices) {
  WHORL_ASSIGN_OR_RETURN(std::string id, SubjectIdOf(request));
  WHORL_RETURN_IF_ERROR(CheckRequestId(request.request_id()));
  WHORL_ASSIGN_OR_RETURN(const Write::Kind kind, KindOf(request.mode()));
  WHORL_ASSIGN_OR_RETURN(auto samples, reader.Prepare(request.samples(), notices));
  return Write{kind, std::move(id), std::move(samples), request.request_id(),
               IfSet(request.has_expected_revision(), request.expected_revision())};
}

absl::StatusOr<Write> WriteOf(const SampleReader& reader, const v1::Subject& subject,
                              Notices& notices) {
  WHORL_RETURN_IF_ERROR(CheckSubjectId(subject.subject_id()));
  if (subject.revision() > INT64_MAX) return absl::InvalidArgumentError("revision is too large");
  Write::History history{std::max<uint64_t>(subject.revision(), 1), absl::Now(), absl::Now()};
  if (subject.has_create_time()) {
    WHORL_ASSIGN_OR_RETURN(history.create_time, ReadTime(subject.create_time()));
  }
  if (subject.has_update_time()) {
    WHORL_ASSIGN_OR_RETURN(history.update_time, ReadTime(subject.update_time()));
  }
  WHORL_ASSIGN_OR_RETURN(auto samples, reader.Prepare(subject.samples(), notices));
  return Write{
      .subject_id = subject.subject_id(), .samples = std::move(samples), .history = history};
}

absl::Status Abandoned() { return absl::CancelledError("the caller has gone"); }

WriteResult CommitOne(const Context& context, Write write) {
  if (context.should_stop()) return Abandoned();
  std::vector<Write> writes;
  writes.push_back(std::move(write));
  return std::move(context.gallery.Commit(std::move(writes)).front());
}

void SetError(const absl::Status& status, v1::EnrollResult& result) {
  result.mutable_error()->set_code(static_cast<int>(status.code()));
  result.mutable_error()->set_message(std::string(status.message()));
}

// Appends a result for each of `writes`.
void CommitPart(Gallery& gallery, std::vector<absl::StatusOr<Write>> writes,
                RepeatedPtrField<v1::EnrollResult>& results) {
  std::vector<Write> valid;
  for (absl::StatusOr<Write>& write : writes) {
    if (write.ok()) valid.push_back(*std::move(write));
  }
  const std::vector<WriteResult> outcomes = gallery.Commit(std::move(valid));
  auto outcome = outcomes.begin();
  for (const absl::StatusOr<Write>& write : writes) {
    v1::EnrollResult& result = *results.Add();
    const absl::Status& status = write.ok() ? outcome->status() : write.status();
    if (status.ok()) {
      Describe(**outcome, *result.mutable_subject());
    } else {
      SetError(status, result);
    }
    if (write.ok()) ++outcome;
  }
}

template <typename Entry>
absl::Status CommitAll(const Context& context, const RepeatedPtrField<Entry>& entries,
                       RepeatedPtrField<v1::EnrollResult>& results) {
  while (results.size() < entries.size()) {
    const int first = results.size();
    std::vector<absl::StatusOr<Write>> writes(std::min(entries.size() - first, kWritesPerCommit));
    std::vector<Notices> notices(writes.size());
    WorkerPool::Shared().ParallelFor(writes.size(), [&](size_t i) {
      if (context.should_stop()) return;
      writes[i] = WriteOf(context.gallery.samples(), entries[first + i], notices[i]);
    });
    if (context.should_stop()) return Abandoned();
    CommitPart(context.gallery, std::move(writes), results);
    for (size_t i = 0; i < notices.size(); ++i) SetNotices(notices[i], results[first + i]);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Enroll(const Context& context, const v1::EnrollRequest& request,
                    v1::EnrollResponse& response) {
  Notices notices;
  WHORL_ASSIGN_OR_RETURN(Write write, WriteOf(context.gallery.samples(), request, notices));
  WHORL_ASSIGN_OR_RETURN(const SubjectRecord record, CommitOne(context, std::move(write)));
  Describe(record, *response.mutable_subject());
  SetNotices(notices, response);
  return absl::OkStatus();
}

absl::Status BatchEnroll(const Context& context, const v1::BatchEnrollRequest& request,
                         v1::BatchEnrollResponse& response) {
  return CommitAll(context, request.requests(), *response.mutable_results());
}

absl::Status ImportSubjects(const Context& context, const v1::ImportSubjectsRequest& request,
                            v1::ImportSubjectsResponse& response) {
  return CommitAll(context, request.subjects(), *response.mutable_results());
}

absl::Status DeleteSubject(const Context& context, const v1::DeleteSubjectRequest& request,
                           v1::DeleteSubjectResponse& /*response*/) {
  WHORL_RETURN_IF_ERROR(CheckSubjectId(request.subject_id()));
  WHORL_RETURN_IF_ERROR(CheckRequestId(request.request_id()));
  const auto revision = IfSet(request.has_expected_revision(), request.expected_revision());
  return CommitOne(context,
                   {Write::Kind::kDelete, request.subject_id(), {}, request.request_id(), revision})
      .status();
}

}  // namespace whorl::handlers
