#include "server/api/audit_log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <nlohmann/json.hpp>
#include <set>

#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "server/api/fields.h"
#include "server/gallery/registry.h"
#include "whorl/v1/service.pb.h"

namespace whorl {
namespace {

using Json = nlohmann::ordered_json;

constexpr double kStrangersPerSecond = 10;

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

// Copies the text field `name` if `request` has it. A refused one may be of any length.
void CopyField(const Message& request, const char* name, size_t max_bytes, Json& line) {
  const auto* const field = request.GetDescriptor()->FindFieldByName(name);
  if (field == nullptr) return;
  std::string scratch;
  const std::string& text = request.GetReflection()->GetStringReference(request, field, &scratch);
  if (!text.empty()) line[name] = text.substr(0, max_bytes);
}

// The names only: their values are personal data, which the log could not delete.
void AddAttributeNames(const AttributeMap& attributes, Json& line) {
  std::set<std::string> names;
  for (const auto& [name, value] : attributes) {
    if (names.size() < kMaxAttributes) names.insert(name.substr(0, kMaxAttributeNameBytes));
  }
  if (!names.empty()) line["attributes"] = names;
}

void AddNames(const char* field, const auto& names, size_t max_names, Json& line) {
  for (const std::string& name : names) {
    if (line[field].size() < max_names) line[field].push_back(name.substr(0, kMaxSubjectIdBytes));
  }
}

void AddSettings(const v1::GallerySettings& settings, Json& line) {
  if (settings.has_require_duplicate_check())
    line["require_duplicate_check"] = settings.require_duplicate_check();
  if (settings.has_false_alarm_rate()) line["false_alarm_rate"] = settings.false_alarm_rate();
}

void DescribeRequest(const Message& request, Json& line) {
  CopyField(request, "request_id", kMaxRequestIdBytes, line);
  for (const char* name : {"gallery", "subject_gallery", "subject_id", "other_subject_id"}) {
    CopyField(request, name, kMaxSubjectIdBytes, line);
  }
  for (const char* name : {"override_reason", "reason"})
    CopyField(request, name, kMaxReasonBytes, line);
  for (const char* name :
       {"check_duplicates", "dry_run", "withdraw", "explain", "include_attributes"}) {
    const auto* const field = request.GetDescriptor()->FindFieldByName(name);
    if (field != nullptr && request.GetReflection()->GetBool(request, field)) line[name] = true;
  }
  if (const auto* enrolment = As<v1::EnrollRequest>(request)) {
    if (enrolment->mode() == v1::ENROLL_MODE_ADD) line["mode"] = "add";
    if (enrolment->mode() == v1::ENROLL_MODE_REPLACE) line["mode"] = "replace";
    if (enrolment->mode() == v1::ENROLL_MODE_REPLACE_FINGERS) line["mode"] = "replace_fingers";
    AddAttributeNames(enrolment->attributes(), line);
  } else if (const auto* update = As<v1::UpdateSubjectRequest>(request)) {
    AddAttributeNames(update->set_attributes(), line);
    AddNames("removed_attributes", update->remove_attributes(), kMaxAttributes, line);
    if (update->has_remove_position()) line["removed_position"] = update->remove_position();
    if (update->has_remove_finger_index()) line["removed_finger"] = update->remove_finger_index();
  } else if (const auto* imported = As<v1::Subject>(request)) {
    AddNames("different_from", imported->different_from(), kMaxDifferentFrom, line);
  } else if (const auto* search = As<v1::IdentifyRequest>(request)) {
    AddNames("galleries", search->galleries(), kMaxGalleries, line);
  } else if (const auto* reading = As<v1::GetSubjectRequest>(request)) {
    line["with_samples"] = reading->include_samples();
  } else if (const auto* creation = As<v1::CreateGalleryRequest>(request)) {
    AddSettings(creation->settings(), line);
  } else if (const auto* change = As<v1::UpdateGalleryRequest>(request)) {
    AddSettings(change->settings(), line);
  }
}

void DescribeRefusal(const std::map<int, v1::Refusal>& refusals, int entry, Json& line) {
  const auto found = refusals.find(entry);
  if (found == refusals.end()) return;
  for (const v1::Duplicate& duplicate : found->second.duplicates())
    line["duplicates"].push_back(duplicate.subject_id());
  for (const int position : found->second.mismatched_positions())
    line["mismatched_positions"].push_back(position);
}

void DescribeWritten(const v1::Subject& subject, Json& line) {
  line["subject_id"] = subject.subject_id();
  line["revision"] = subject.revision();
}

void DescribePage(const auto& page, Json& line) {
  Json& ids = line["subject_ids"] = Json::array();
  for (const v1::Subject& subject : page.subjects()) ids.push_back(subject.subject_id());
}

void DescribeResponse(const Message& response, Json& line) {
  if (const auto* found = As<v1::IdentifyResponse>(response)) {
    line["matches"] = Json::array();
    line["other_candidates"] = Json::array();
    const bool names_gallery = line.contains("galleries") && line["galleries"].size() > 1;
    for (const v1::Candidate& candidate : found->candidates()) {
      line[candidate.is_match() ? "matches" : "other_candidates"].push_back(
          (names_gallery ? candidate.gallery() + "/" : "") + candidate.subject_id());
    }
    for (const uint32_t shard : found->missing_shards()) line["missing_shards"].push_back(shard);
    if (found->is_stale()) line["is_stale"] = true;
  } else if (const auto* verdict = As<v1::VerifyResponse>(response)) {
    line["is_match"] = verdict->is_match();
  } else if (const auto* sweep_verdict = As<v1::SweepVerifyResponse>(response)) {
    line["is_match"] = sweep_verdict->is_match();
  } else if (const auto* compared = As<v1::CompareResponse>(response)) {
    line["is_match"] = compared->is_match();
  } else if (const auto* page = As<v1::FindDuplicatesResponse>(response)) {
    Json& pairs = line["pairs"] = Json::array();
    for (const v1::DuplicatePair& pair : page->pairs()) {
      pairs.push_back(Json::array({pair.subject_id(), pair.earlier_subject_id()}));
    }
  } else if (const auto* updated = As<v1::UpdateSubjectResponse>(response)) {
    DescribeWritten(updated->subject(), line);
  } else if (const auto* enrolled = As<v1::EnrollResponse>(response)) {
    DescribeWritten(enrolled->subject(), line);
  } else if (const auto* listed = As<v1::ListSubjectsResponse>(response)) {
    DescribePage(*listed, line);
  } else if (const auto* exported = As<v1::ExportSubjectsResponse>(response)) {
    DescribePage(*exported, line);
  }
}

// A line for each entry that has a result, even if the batch then failed.
std::string EntryLines(const auto& entries, const auto& results, const AuditLog::Event& event,
                       const Json& call) {
  std::string lines;
  for (int i = 0; i < results.size(); ++i) {
    Json line = call;
    line["outcome"] =
        absl::StatusCodeToString(static_cast<absl::StatusCode>(results[i].error().code()));
    DescribeRequest(entries[i], line);
    if (results[i].has_subject()) DescribeWritten(results[i].subject(), line);
    DescribeRefusal(event.refusals, i, line);
    lines.append(Dump(line)).push_back('\n');
  }
  return lines;
}

std::string LinesOf(const AuditLog::Event& event, Json line) {
  std::string lines;
  if (const auto* batch = As<v1::BatchEnrollRequest>(event.request)) {
    lines = EntryLines(batch->requests(), As<v1::BatchEnrollResponse>(event.response)->results(),
                       event, line);
  } else if (const auto* import = As<v1::ImportSubjectsRequest>(event.request)) {
    lines = EntryLines(import->subjects(),
                       As<v1::ImportSubjectsResponse>(event.response)->results(), event, line);
  }
  if (!lines.empty() && event.outcome.ok()) return lines;
  DescribeRequest(event.request, line);
  if (event.outcome.ok()) DescribeResponse(event.response, line);
  if (lines.empty()) DescribeRefusal(event.refusals, 0, line);
  return lines + Dump(line) + "\n";
}

}  // namespace

std::string JsonString(const std::string& text) { return Dump(text); }

absl::StatusOr<std::unique_ptr<AuditLog>> AuditLog::Open(std::filesystem::path path) {
  std::unique_ptr<AuditLog> log(new AuditLog(std::move(path)));
  WHORL_RETURN_IF_ERROR(log->FollowRotation());
  return log;
}

AuditLog::~AuditLog() {
  if (file_ >= 0) close(file_);
}

absl::Status AuditLog::Record(const Event& event) {
  const absl::Time now = absl::Now();
  int omitted = 0;
  if (event.caller.empty()) {
    absl::MutexLock lock(&mutex_);
    if (!strangers_.Allow(kStrangersPerSecond, now)) {
      ++strangers_omitted_;
      return absl::OkStatus();
    }
    omitted = std::exchange(strangers_omitted_, 0);
  }
  Json line = {{"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", now, absl::UTCTimeZone())},
               {"caller", event.caller.empty() ? Json() : Json(event.caller)},
               {"peer", event.peer},
               {"method", event.method},
               {"outcome", absl::StatusCodeToString(event.outcome.code())},
               {"request_id", event.request_id.substr(0, kMaxRequestIdBytes)}};
  if (omitted > 0) line["omitted_before"] = omitted;
  return Append(LinesOf(event, std::move(line)));
}

absl::Status AuditLog::Append(std::string lines) {
  absl::MutexLock lock(&mutex_);
  if (in_mid_line_) lines.insert(0, "\n");
  for (std::string_view rest = lines; !rest.empty();) {
    const ssize_t written = write(file_, rest.data(), rest.size());
    if (written <= 0) return Note(absl::ErrnoToStatus(errno, "cannot write " + path_.string()));
    in_mid_line_ = rest[written - 1] != '\n';
    rest.remove_prefix(written);
  }
  return Note(absl::OkStatus());
}

absl::Status AuditLog::FollowRotation() {
  absl::MutexLock lock(&mutex_);
  struct stat named{};
  struct stat held{};
  if (stat(path_.c_str(), &named) == 0 && fstat(file_, &held) == 0 && named.st_dev == held.st_dev &&
      named.st_ino == held.st_ino) {
    return absl::OkStatus();
  }
  const int file = open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (file < 0) return Note(absl::ErrnoToStatus(errno, "cannot open " + path_.string()));
  if (file_ >= 0) close(file_);
  file_ = file;
  in_mid_line_ = false;
  return absl::OkStatus();
}

absl::Status AuditLog::Note(absl::Status status) {
  const bool was_failing = std::exchange(failing_, !status.ok());
  return was_failing ? absl::OkStatus() : std::move(status);
}

}  // namespace whorl
