#include <array>
#include <deque>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "absl/random/random.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "clients/cli/load_data.h"
#include "clients/cli/load_runner.h"
#include "clients/cli/remote_command.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

// So many searches read more memory than any cache holds.
constexpr size_t kPrintProbes = 4000;
constexpr size_t kSweepProbes = 8;

constexpr std::array<std::pair<const char*, double>, 5> kPercentiles = {
    {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"p99.9", 99.9}, {"max", 100}}};

using Prepare = decltype(CallKind::prepare);

bool IsMatch(const v1::IdentifyResponse& response) {
  return std::ranges::any_of(response.candidates(), &v1::Candidate::is_match);
}
bool IsMatch(const v1::VerifyResponse& response) { return response.is_match(); }
bool IsMatch(const v1::SweepVerifyResponse& response) { return response.is_match(); }

// Cycles through `count` requests, which are made beforehand to leave the CPU to the server.
template <typename Request, typename Response>
Prepare Probing(const Client& client,
                absl::StatusOr<Response> (Client::*method)(const Request&) const, size_t count,
                const auto& make) {
  auto requests = std::make_shared<std::vector<Request>>();
  for (size_t i = 0; i < count; ++i) requests->push_back(make(i));
  return [&client, method, requests](uint64_t index) -> TimedCall {
    return [&client, method,
            &request = (*requests)[index % requests->size()]]() -> absl::StatusOr<bool> {
      WHORL_ASSIGN_OR_RETURN(const Response response, (client.*method)(request));
      return IsMatch(response);
    };
  };
}

// Enrols new fingers. Thread-safe.
class Newcomers {
 public:
  Newcomers(const Client& client, const LoadGallery& gallery)
      : client_(client), gallery_(gallery) {}

  TimedCall Enroll() {
    return [this, request = NewRequest()]() -> absl::StatusOr<bool> {
      WHORL_RETURN_IF_ERROR(client_.Enroll(request).status());
      const absl::MutexLock lock(&mutex_);
      enrolled_.push_back(request.subject_id());
      return false;
    };
  }

  // Of the earliest newcomer, who is enrolled now if there is none.
  TimedCall Delete() {
    v1::DeleteSubjectRequest request;
    absl::ReleasableMutexLock lock(&mutex_);
    if (enrolled_.empty()) {
      lock.Release();
      const absl::StatusOr<v1::EnrollResponse> added = client_.Enroll(NewRequest());
      if (!added.ok()) return [error = added.status()] { return error; };
      request.set_subject_id(added->subject().subject_id());
    } else {
      request.set_subject_id(enrolled_.front());
      enrolled_.pop_front();
    }
    return [this, request]() -> absl::StatusOr<bool> {
      WHORL_RETURN_IF_ERROR(client_.DeleteSubject(request));
      return false;
    };
  }

 private:
  v1::EnrollRequest NewRequest() const {
    return gallery_.EnrollNewcomer(absl::Uniform<uint32_t>(absl::BitGen()), NewRequestId());
  }

  const Client& client_;
  const LoadGallery gallery_;
  absl::Mutex mutex_;
  std::deque<std::string> enrolled_ ABSL_GUARDED_BY(mutex_);
};

void PrintJson(const std::vector<CallKind>& mix, const LoadResults& results) {
  const double seconds = absl::ToDoubleSeconds(results.elapsed);
  nlohmann::ordered_json report = {{"seconds", seconds}, {"unsent", results.unsent}};
  for (size_t i = 0; i < mix.size(); ++i) {
    const CallResults& calls = results.kinds[i];
    nlohmann::ordered_json& entry = report["calls"][mix[i].name];
    entry = {{"ok", calls.latencies_ms.size()},
             {"ok_per_second", calls.latencies_ms.size() / seconds},
             {"matches", calls.matches},
             {"errors", nlohmann::ordered_json::object()}};
    for (const auto& [code, errors] : calls.errors) {
      entry["errors"][absl::StatusCodeToString(code)] = errors.count;
    }
    for (const auto& [name, percent] : kPercentiles)
      entry["latency_ms"][name] = calls.Percentile(percent);
  }
  std::cout << report << '\n';
}

void PrintTable(const std::vector<CallKind>& mix, const LoadResults& results) {
  Table table;
  std::vector<std::string> row = {"CALL", "OK", "OK/S", "MATCHES", "FAILED"};
  for (const auto& [name, percent] : kPercentiles) row.push_back(absl::StrCat(name, " ms"));
  table.AddRow(row);
  for (size_t i = 0; i < mix.size(); ++i) {
    const CallResults& calls = results.kinds[i];
    const size_t ok = calls.latencies_ms.size();
    uint64_t failed = 0;
    for (const auto& [code, errors] : calls.errors) failed += errors.count;
    row = {mix[i].name, absl::StrCat(ok),
           absl::StrFormat("%.1f", ok / absl::ToDoubleSeconds(results.elapsed)),
           absl::StrCat(calls.matches), absl::StrCat(failed)};
    for (const auto& [name, percent] : kPercentiles) {
      row.push_back(ok == 0 ? "-" : absl::StrFormat("%.2f", calls.Percentile(percent)));
    }
    table.AddRow(row);
  }
  table.Print();
}

// A server may refuse or drop what it has no time for; any other error is a fault.
Exit ReportErrors(const std::vector<CallKind>& mix, const LoadResults& results) {
  Exit exit = Exit::kSuccess;
  for (size_t i = 0; i < mix.size(); ++i) {
    for (const auto& [code, errors] : results.kinds[i].errors) {
      Complain(
          absl::StrCat(mix[i].name, ": ", errors.count, " ", absl::StatusCodeToString(code),
                       ", first: ", errors.first_message,
                       code == absl::StatusCode::kNotFound ? " (see `whorl bench fill`)" : ""));
      if (code != absl::StatusCode::kResourceExhausted &&
          code != absl::StatusCode::kDeadlineExceeded) {
        exit = Exit::kError;
      }
    }
  }
  if (results.unsent > 0) {
    Complain(absl::StrCat("about ", Count(results.unsent, "call"),
                          " fell due but found no caller free"));
  }
  return exit;
}

class BenchCommand : public RemoteCommand {
 public:
  BenchCommand() : RemoteCommand({.retry_window = absl::ZeroDuration()}) {}

 private:
  Usage DescribeOwn() override {
    return {
        .name = "bench",
        .summary = "Load a server with a mix of calls, and report rates and latencies",
        .details =
            "The calls are identify, exhaustive, verify, sweep-verify, enroll, delete and stats.\n"
            "Half the probes are of people that `whorl bench fill` enrolled, and half of "
            "strangers.\n"
            "Without --rate, each caller calls again when it has its answer. With it, calls fall "
            "due\n"
            "at random whatever the server does, and are timed from then.",
        .examples = {"whorl bench fill --subjects 100000",
                     "whorl bench --subjects 100000 --callers 64",
                     "whorl bench --rate 500 --mix identify=8,enroll=1,delete=1 --seconds 60",
                     "whorl bench clean"},
        .flags = {{"--mix", &mix_, "Calls and their shares"},
                  {.names = "--callers",
                   .target = &callers_,
                   .help = "Calls in flight at most (1; 256 with --rate)",
                   .range = {{1, 10'000}}},
                  {.names = "--rate",
                   .target = &load_.calls_per_second,
                   .help = "Calls a second, in an open loop",
                   .range = {{0.01, 1e7}}},
                  {.names = "--seconds",
                   .target = &seconds_,
                   .help = "How long to run",
                   .range = {{0.01, 86'400}}},
                  {.names = "--subjects",
                   .target = &gallery_.subjects,
                   .help = "People with a print that were filled in",
                   .range = {{1, 1e12}}},
                  {.names = "--sweeps",
                   .target = &gallery_.sweeps,
                   .help = "People with a sweep that were filled in",
                   .range = {{1, 1e12}}},
                  {"--rolled", &gallery_.rolled, "Their prints are rolled"},
                  {"--seed", &load_.seed, "Chooses the order and the times of the calls"}}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    Newcomers newcomers(client, gallery_);
    std::vector<CallKind> mix;
    for (const absl::string_view entry : absl::StrSplit(mix_, ',')) {
      const std::pair<std::string, std::string> share =
          absl::StrSplit(entry, absl::MaxSplits('=', 1));
      CallKind kind = {share.first, 1, PrepareFor(share.first, client, newcomers)};
      const bool weighed = share.second.empty() || (absl::SimpleAtod(share.second, &kind.weight) &&
                                                    kind.weight > 0 && kind.weight <= 1e9);
      if (!kind.prepare || !weighed || std::ranges::contains(mix, kind.name, &CallKind::name)) {
        return absl::InvalidArgumentError(absl::StrCat(
            "--mix: '", entry, "' is not a new CALL or CALL=SHARE; see `whorl bench --help`"));
      }
      mix.push_back(std::move(kind));
    }
    load_.callers = callers_ > 0 ? callers_ : load_.calls_per_second > 0 ? 256 : 1;
    load_.duration = absl::Seconds(seconds_);

    const LoadResults results = RunLoad(mix, load_);
    json() ? PrintJson(mix, results) : PrintTable(mix, results);
    return ReportErrors(mix, results);
  }

  // Null if there is no such call.
  Prepare PrepareFor(const std::string& name, const Client& client, Newcomers& newcomers) const {
    if (name == "identify" || name == "exhaustive") {
      return Probing(client, &Client::Identify, kPrintProbes, [&](size_t i) {
        v1::IdentifyRequest request = gallery_.Identify(i);
        request.set_exhaustive(name == "exhaustive");
        return request;
      });
    }
    if (name == "verify") {
      return Probing(client, &Client::Verify, kPrintProbes,
                     [&](size_t i) { return gallery_.Verify(i); });
    }
    if (name == "sweep-verify") {
      return Probing(client, &Client::SweepVerify, kSweepProbes,
                     [&](size_t i) { return gallery_.SweepVerify(i); });
    }
    if (name == "enroll") return [&](uint64_t) { return newcomers.Enroll(); };
    if (name == "delete") return [&](uint64_t) { return newcomers.Delete(); };
    if (name != "stats") return nullptr;
    return [&](uint64_t) -> TimedCall {
      return [&]() -> absl::StatusOr<bool> {
        WHORL_RETURN_IF_ERROR(client.GetStats().status());
        return false;
      };
    };
  }

  std::string mix_ = "identify";
  int callers_ = 0;
  double seconds_ = 10;
  LoadOptions load_;
  LoadGallery gallery_;
};

const Registration<BenchCommand> registration;

}  // namespace
}  // namespace whorl::cli
