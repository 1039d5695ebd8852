#include "clients/cli/bulk.h"

#include <algorithm>
#include <atomic>
#include <iostream>
#include <nlohmann/json.hpp>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "clients/input/positions.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

// Each checked enrolment is a search, which must end within the call's time. One batch at a time
// makes sure that of two duplicates the later one is refused.
constexpr Pace kCheckedPace = {.batch_subjects = 10, .batches_in_flight = 1};
// With the rest of a batch, this stays within the server's 64 MiB for a request.
constexpr size_t kMaxRequestBytes = size_t{56} << 20;

// One request that cannot be sent would fail its whole batch.
absl::Status CheckSendable(const v1::EnrollRequest& request) {
  if (request.ByteSizeLong() > kMaxRequestBytes) {
    return absl::InvalidArgumentError("the samples are too large for one subject");
  }
  return CheckIdEncoding(request.subject_id());
}

}  // namespace

void Tally::Succeed(const std::string& subject_id, const std::vector<std::string>& notices) {
  progress_.Advance();
  const absl::MutexLock lock(&mutex_);
  ++succeeded_;
  last_id_ = subject_id;
  for (const std::string& notice : notices) notices_by_id_.emplace(subject_id, notice);
}

void Tally::Fail(const std::string& subject_id, const std::vector<std::string>& paths,
                 const absl::Status& error) {
  Complain(std::string(error.message()));
  progress_.Advance();
  const absl::MutexLock lock(&mutex_);
  failures_.push_back({subject_id, paths, error});
}

absl::StatusOr<Exit> Tally::Report(const char* done, const absl::Status& run, bool json) {
  progress_.Erase();
  if (is_dry_run_) done = "Would enrol";
  const absl::MutexLock lock(&mutex_);
  if (json) {
    nlohmann::ordered_json report = {{is_dry_run_ ? "acceptable" : "stored", succeeded_},
                                     {"finished", run.ok()}};
    if (succeeded_ == 1) report["subject_id"] = last_id_;
    report["failures"] = nlohmann::ordered_json::array();
    std::ranges::stable_sort(failures_, {}, &Failure::subject_id);
    for (const Failure& failure : failures_) {
      report["failures"].push_back({{"subject_id", failure.subject_id},
                                    {"files", failure.paths},
                                    {"code", absl::StatusCodeToString(failure.error.code())},
                                    {"message", std::string(failure.error.message())}});
      const v1::Refusal refusal = RefusalOf(failure.error).value_or(v1::Refusal());
      for (const v1::Duplicate& duplicate : refusal.duplicates()) {
        report["failures"].back()["duplicates"].push_back(duplicate.subject_id());
      }
    }
    report["notices"] = nlohmann::ordered_json::array();
    for (const auto& [id, notice] : notices_by_id_) {
      report["notices"].push_back({{"subject_id", id}, {"message", notice}});
    }
    // A file's name need not be UTF-8.
    std::cout << report.dump(-1, ' ', /*ensure_ascii=*/true,
                             nlohmann::json::error_handler_t::replace)
              << '\n';
  } else if (succeeded_ + failures_.size() > 1 ||
             (run.ok() && failures_.empty() && succeeded_ == 0)) {
    std::cout << done << ' ' << Count(succeeded_, "subject")
              << (failures_.empty() ? "" : absl::StrCat("; ", failures_.size(), " failed"))
              << ".\n";
  } else if (succeeded_ == 1) {
    std::cout << done << ' ' << Printable(last_id_) << ".\n";
  }
  if (run.ok()) return failures_.empty() ? Exit::kSuccess : Exit::kError;
  if (succeeded_ == 0) return run;
  return absl::Status(run.code(),
                      absl::StrCat(run.message(), "; run the same command again to finish"));
}

absl::Status EnrollInBatches(
    const Client& client, size_t count,
    absl::FunctionRef<absl::StatusOr<v1::EnrollRequest>(size_t)> make,
    absl::FunctionRef<void(size_t, const absl::StatusOr<v1::EnrollResult>&)> finish,
    const Pace& pace) {
  std::atomic<size_t> next = 0;
  // One batch is made at a time, so that subjects stay in order and a small job is one call.
  absl::Mutex making;

  const auto send_batch = [&]() -> absl::Status {
    v1::BatchEnrollRequest batch;
    std::vector<size_t> members;
    absl::ReleasableMutexLock lock(&making);
    for (size_t bytes = 0; members.size() < pace.batch_subjects && bytes < kBatchBytes;) {
      const size_t index = next++;
      if (index >= count) break;
      absl::StatusOr<v1::EnrollRequest> request = make(index);
      const absl::Status status = request.ok() ? CheckSendable(*request) : request.status();
      if (!status.ok()) {
        finish(index, status);
        continue;
      }
      bytes += request->GetCachedSize();
      *batch.add_requests() = *std::move(request);
      members.push_back(index);
    }
    lock.Release();
    if (members.empty()) return absl::OkStatus();

    WHORL_ASSIGN_OR_RETURN(auto response, client.BatchEnroll(std::move(batch)));
    for (size_t i = 0; i < members.size(); ++i) {
      v1::EnrollResult& result = response.mutable_results()->at(i);
      if (result.has_subject()) {
        finish(members[i], std::move(result));
      } else {
        finish(members[i], StatusOf(result));
      }
    }
    return absl::OkStatus();
  };

  std::vector<absl::Status> outcomes(pace.batches_in_flight);
  std::vector<std::jthread> senders;
  senders.reserve(outcomes.size());
  for (absl::Status& outcome : outcomes) {
    senders.emplace_back([&] {
      while (outcome.ok() && next < count) outcome = send_batch();
      next = count;
    });
  }
  senders.clear();
  for (const absl::Status& outcome : outcomes) WHORL_RETURN_IF_ERROR(outcome);
  return absl::OkStatus();
}

absl::StatusOr<Pace> PaceFor(const Client& client, const v1::EnrollRequest& pattern) {
  WHORL_ASSIGN_OR_RETURN(const v1::ListGalleriesResponse listed, client.ListGalleries());
  const std::string name = pattern.gallery().empty() ? "default" : pattern.gallery();
  const auto gallery = std::ranges::find(listed.galleries(), name, &v1::Gallery::name);
  if (gallery == listed.galleries().end()) {
    return absl::NotFoundError("there is no gallery \"" + name +
                               "\" in which you have a role; see `whorl galleries list`");
  }
  const bool is_checked = pattern.check_duplicates() || !pattern.override_reason().empty() ||
                          gallery->settings().require_duplicate_check();
  return is_checked ? kCheckedPace : Pace();
}

std::string DescribeOverride(const v1::EnrollResult& result) {
  std::vector<std::string> findings;
  for (const v1::Duplicate& duplicate : result.overridden().duplicates()) {
    findings.push_back("it matches \"" + duplicate.subject_id() + "\"");
  }
  for (const int position : result.overridden().mismatched_positions()) {
    findings.push_back("it has another " + PositionName(position));
  }
  if (findings.empty()) findings.emplace_back("it matches another subject");
  return absl::StrCat(result.subject().subject_id(), ": overridden, though ",
                      absl::StrJoin(findings, " and "));
}

absl::Status WithAdvice(const absl::Status& error) {
  const std::optional<v1::Refusal> refusal = RefusalOf(error);
  std::string advice = absl::IsAlreadyExists(error) ? " (see --add and --replace)" : "";
  if (refusal) {
    advice.clear();
    for (const int position : refusal->mismatched_positions())
      absl::StrAppend(&advice, ": ", PositionName(position));
    advice += refusal->mismatched_positions().empty() ? " (see --override)"
                                                      : " (see --replace-fingers and --override)";
  }
  return Reworded(error, absl::StrCat(error.message(), advice));
}

absl::Status Reworded(const absl::Status& error, const std::string& message) {
  absl::Status reworded(error.code(), message);
  error.ForEachPayload(
      [&](absl::string_view key, const absl::Cord& value) { reworded.SetPayload(key, value); });
  return reworded;
}

}  // namespace whorl::cli
