#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/cord.h"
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
// The transport sends an error's payloads as trailing metadata.
constexpr const char* kRefusalKey = "whorl-refusal-bin";

absl::StatusOr<Write::Kind> KindOf(v1::EnrollMode mode) {
  if (mode == v1::ENROLL_MODE_UNSPECIFIED) return Write::Kind::kCreate;
  if (mode == v1::ENROLL_MODE_ADD) return Write::Kind::kAdd;
  if (mode == v1::ENROLL_MODE_REPLACE) return Write::Kind::kReplace;
  if (mode == v1::ENROLL_MODE_REPLACE_FINGERS) return Write::Kind::kReplaceFingers;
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

// Fills in what every write of one subject names.
absl::StatusOr<Write> StartWrite(const Registry& registry, const auto& request, Write::Kind kind,
                                 std::string id) {
  WHORL_RETURN_IF_ERROR(CheckRequestId(request.request_id()));
  WHORL_ASSIGN_OR_RETURN(GalleryRecord gallery, registry.Find(request.gallery()));
  Write write{std::move(gallery), kind, std::move(id), {}, request.request_id()};
  if constexpr (requires { request.expected_revision(); }) {
    write.expected_revision = IfSet(request.has_expected_revision(), request.expected_revision());
  }
  return write;
}

absl::StatusOr<Write> StartWrite(const Registry& registry, const auto& request, Write::Kind kind) {
  WHORL_RETURN_IF_ERROR(CheckSubjectId(request.subject_id()));
  return StartWrite(registry, request, kind, request.subject_id());
}

bool HasUnknownPosition(const PreparedSample& sample) {
  return std::ranges::contains(sample.fingers, kUnknownPosition, &FingerRecord::position);
}

absl::StatusOr<Write> WriteOf(const Registry& registry, const v1::EnrollRequest& request,
                              Notices& notices) {
  WHORL_ASSIGN_OR_RETURN(std::string id, SubjectIdOf(request));
  WHORL_ASSIGN_OR_RETURN(const Write::Kind kind, KindOf(request.mode()));
  WHORL_RETURN_IF_ERROR(CheckReason("override_reason", request.override_reason()));
  WHORL_ASSIGN_OR_RETURN(Write write, StartWrite(registry, request, kind, std::move(id)));
  WHORL_ASSIGN_OR_RETURN(write.attributes, ReadAttributes(request.attributes()));
  WHORL_ASSIGN_OR_RETURN(write.samples, registry.samples().Prepare(request.samples(), notices));
  if (kind == Write::Kind::kReplaceFingers &&
      std::ranges::any_of(write.samples, HasUnknownPosition)) {
    return absl::InvalidArgumentError("to replace a finger, name its position");
  }
  if (!request.override_reason().empty()) {
    write.check = Write::Check::kOverride;
  } else if (request.check_duplicates() || write.gallery.settings.require_duplicate_check) {
    write.check = Write::Check::kRefuse;
  }
  write.dry_run = request.dry_run();
  return write;
}

absl::StatusOr<Write> WriteOf(const Registry& registry, const v1::Subject& subject,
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
  WHORL_RETURN_IF_ERROR(CheckRange("the number of different_from", subject.different_from_size(), 0,
                                   kMaxDifferentFrom));
  WHORL_ASSIGN_OR_RETURN(GalleryRecord gallery, registry.Find(subject.gallery()));
  Write write{
      .gallery = std::move(gallery), .subject_id = subject.subject_id(), .history = history};
  write.others.assign(subject.different_from().begin(), subject.different_from().end());
  WHORL_ASSIGN_OR_RETURN(write.attributes, ReadAttributes(subject.attributes()));
  WHORL_ASSIGN_OR_RETURN(write.samples, registry.samples().Prepare(subject.samples(), notices));
  return write;
}

absl::StatusOr<Write> WriteOf(const Registry& registry, const v1::UpdateSubjectRequest& request) {
  WHORL_ASSIGN_OR_RETURN(Write write, StartWrite(registry, request, Write::Kind::kUpdate));
  WHORL_ASSIGN_OR_RETURN(write.attributes, ReadAttributes(request.set_attributes()));
  for (const std::string& name : request.remove_attributes()) {
    WHORL_RETURN_IF_ERROR(CheckAttributeName(name));
    if (write.attributes.contains(name)) {
      return absl::InvalidArgumentError("attribute \"" + name + "\" is both set and removed");
    }
    write.removed_attributes.push_back(name);
  }
  if (request.has_remove_position()) {
    WHORL_ASSIGN_OR_RETURN(write.removed_position, ReadPosition(request.remove_position()));
  }
  write.removed_finger = IfSet(request.has_remove_finger_index(), request.remove_finger_index());
  return write;
}

absl::Status Abandoned() { return absl::CancelledError("the caller has gone"); }

WriteResult CommitOne(const Context& context, Write write) {
  if (context.should_stop()) return {Abandoned()};
  std::vector<Write> writes;
  writes.push_back(std::move(write));
  return std::move(context.registry.Commit(std::move(writes), context.should_stop).front());
}

absl::Status SetWritten(const Context& context, const GalleryRecord& gallery,
                        const SubjectRecord& record, v1::Subject& out) {
  WHORL_RETURN_IF_ERROR(Describe(context.registry, gallery, record, out));
  if (!MaySeeRecords(context.grants.In(gallery.name))) {
    out.clear_attributes();
    out.clear_different_from();
  }
  return absl::OkStatus();
}

// Notes `objections` for the audit log, and returns as much of them as the caller may know.
v1::Refusal Disclose(const Context& context, const GalleryRecord& gallery, int entry,
                     const Objections& objections) {
  v1::Refusal refusal;
  for (const Match& match : objections.duplicates) {
    v1::Duplicate& duplicate = *refusal.add_duplicates();
    duplicate.set_subject_id(match.subject_id);
    duplicate.set_score(match.score);
  }
  for (const Position position : objections.mismatched_positions) {
    refusal.add_mismatched_positions(static_cast<v1::FingerPosition>(position));
  }
  context.refusals[entry] = refusal;
  if (!MaySeeDuplicates(context.grants.In(gallery.name))) refusal.clear_duplicates();
  return refusal;
}

void SetError(const absl::Status& status, v1::EnrollResult& result) {
  result.mutable_error()->set_code(static_cast<int>(status.code()));
  result.mutable_error()->set_message(std::string(status.message()));
}

void SetResult(const Context& context, const GalleryRecord& gallery, int entry,
               const WriteResult& outcome, v1::EnrollResult& result) {
  const absl::Status status = outcome.subject.ok() ? SetWritten(context, gallery, *outcome.subject,
                                                                *result.mutable_subject())
                                                   : outcome.subject.status();
  if (!status.ok()) SetError(status, result);
  if (outcome.objections.empty()) return;
  v1::Refusal& refusal = result.has_subject() ? *result.mutable_overridden()
                                              : *result.mutable_error()->mutable_refusal();
  refusal = Disclose(context, gallery, entry, outcome.objections);
  if (result.has_subject() || refusal.duplicates().empty()) return;
  const int others = refusal.duplicates_size() - 1;
  absl::StrAppend(result.mutable_error()->mutable_message(), ": \"",
                  refusal.duplicates(0).subject_id(), "\"",
                  others > 0 ? absl::StrCat(" and ", others, " more") : "");
}

// Appends a result for each of `writes`.
void CommitPart(const Context& context, std::vector<absl::StatusOr<Write>> writes,
                RepeatedPtrField<v1::EnrollResult>& results) {
  std::vector<Write> valid;
  std::vector<GalleryRecord> galleries;
  for (absl::StatusOr<Write>& write : writes) {
    if (write.ok()) galleries.push_back(valid.emplace_back(*std::move(write)).gallery);
  }
  const std::vector<WriteResult> outcomes =
      context.registry.Commit(std::move(valid), context.should_stop);
  size_t next = 0;
  for (const absl::StatusOr<Write>& write : writes) {
    const int entry = results.size();
    if (write.ok()) {
      SetResult(context, galleries[next], entry, outcomes[next], *results.Add());
      ++next;
    } else {
      SetError(write.status(), *results.Add());
    }
  }
}

bool IsUnavailable(const v1::EnrollResult& result) {
  return result.error().code() == static_cast<int>(absl::StatusCode::kUnavailable);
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
      writes[i] = WriteOf(context.registry, entries[first + i], notices[i]);
    });
    if (context.should_stop()) return Abandoned();
    CommitPart(context, std::move(writes), results);
    for (size_t i = 0; i < notices.size(); ++i) SetNotices(notices[i], results[first + i]);
    // A cluster's outage is brief and no fault of the entries, and clients retry only whole calls.
    const auto outage = std::find_if(results.begin() + first, results.end(), IsUnavailable);
    if (context.registry.is_remote() && outage != results.end()) {
      return absl::UnavailableError(outage->error().message());
    }
  }
  return context.should_stop() ? Abandoned() : absl::OkStatus();
}

}  // namespace

absl::Status Enroll(const Context& context, const v1::EnrollRequest& request,
                    v1::EnrollResponse& response) {
  Notices notices;
  WHORL_ASSIGN_OR_RETURN(Write write, WriteOf(context.registry, request, notices));
  const GalleryRecord gallery = write.gallery;
  v1::EnrollResult result;
  SetResult(context, gallery, 0, CommitOne(context, std::move(write)), result);
  if (result.has_error()) {
    const v1::Error& error = result.error();
    absl::Status status(static_cast<absl::StatusCode>(error.code()), error.message());
    if (error.has_refusal())
      status.SetPayload(kRefusalKey, absl::Cord(error.refusal().SerializeAsString()));
    return status;
  }
  *response.mutable_subject() = result.subject();
  if (result.has_overridden()) *response.mutable_overridden() = result.overridden();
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

absl::Status UpdateSubject(const Context& context, const v1::UpdateSubjectRequest& request,
                           v1::UpdateSubjectResponse& response) {
  WHORL_ASSIGN_OR_RETURN(Write write, WriteOf(context.registry, request));
  const GalleryRecord gallery = write.gallery;
  WHORL_ASSIGN_OR_RETURN(const SubjectRecord record, CommitOne(context, std::move(write)).subject);
  return SetWritten(context, gallery, record, *response.mutable_subject());
}

absl::Status MarkDifferent(const Context& context, const v1::MarkDifferentRequest& request,
                           v1::MarkDifferentResponse& /*response*/) {
  const auto kind = request.withdraw() ? Write::Kind::kWithdrawMark : Write::Kind::kMarkDifferent;
  WHORL_ASSIGN_OR_RETURN(Write write, StartWrite(context.registry, request, kind));
  WHORL_RETURN_IF_ERROR(CheckSubjectId(request.other_subject_id()));
  WHORL_RETURN_IF_ERROR(CheckReason("reason", request.reason()));
  if (request.other_subject_id() == request.subject_id()) {
    return absl::InvalidArgumentError("the two subjects are the same one");
  }
  write.others = {request.other_subject_id()};
  return CommitOne(context, std::move(write)).subject.status();
}

absl::Status DeleteSubject(const Context& context, const v1::DeleteSubjectRequest& request,
                           v1::DeleteSubjectResponse& /*response*/) {
  WHORL_ASSIGN_OR_RETURN(Write write, StartWrite(context.registry, request, Write::Kind::kDelete));
  return CommitOne(context, std::move(write)).subject.status();
}

}  // namespace whorl::handlers
