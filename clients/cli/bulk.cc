#include "clients/cli/bulk.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <iostream>
#include <nlohmann/json.hpp>
#include <thread>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

constexpr size_t kBatchesInFlight = 3;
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
  const absl::MutexLock lock(&mutex_);
  if (json) {
    nlohmann::ordered_json report = {{"stored", succeeded_}, {"finished", run.ok()}};
    if (succeeded_ == 1) report["subject_id"] = last_id_;
    report["failures"] = nlohmann::ordered_json::array();
    std::ranges::stable_sort(failures_, {}, &Failure::subject_id);
    for (const Failure& failure : failures_) {
      report["failures"].push_back({{"subject_id", failure.subject_id},
                                    {"files", failure.paths},
                                    {"code", absl::StatusCodeToString(failure.error.code())},
                                    {"message", std::string(failure.error.message())}});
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
    absl::FunctionRef<void(size_t, const absl::StatusOr<v1::EnrollResult>&)> finish) {
  std::atomic<size_t> next = 0;
  // One batch is made at a time, so that subjects stay in order and a small job is one call.
  absl::Mutex making;

  const auto send_batch = [&]() -> absl::Status {
    v1::BatchEnrollRequest batch;
    std::vector<size_t> members;
    absl::ReleasableMutexLock lock(&making);
    for (size_t bytes = 0; members.size() < kBatchSubjects && bytes < kBatchBytes;) {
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

  std::array<absl::Status, kBatchesInFlight> outcomes;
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

}  // namespace whorl::cli
