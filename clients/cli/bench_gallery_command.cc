#include <algorithm>
#include <atomic>

#include "clients/cli/bulk.h"
#include "clients/cli/load_data.h"
#include "clients/cli/remote_command.h"
#include "core/base/worker_pool.h"

namespace whorl::cli {
namespace {

class FillCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {.name = "bench fill",
            .summary = "Enrol the synthetic people that load tests look for",
            .details =
                "Their ids start with whorl-bench/. Those that are there already stay as they are.",
            .examples = {"whorl bench fill --subjects 1000000",
                         "whorl bench fill --first 1000001 --subjects 500000 --sweeps 0"},
            .flags = {{"--subjects", &gallery_.subjects, "How many people with a print"},
                      {"--sweeps", &gallery_.sweeps, "How many people with a sweep"},
                      {"--first", &first_, "The first person's number, to add to a gallery"},
                      {"--rolled", &gallery_.rolled, "Rolled prints, of 100 to 150 minutiae"}}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    const size_t count = gallery_.subjects + gallery_.sweeps;
    Tally tally(count);
    const absl::Status run = EnrollInBatches(
        client, count,
        [&](size_t index) {
          return index < gallery_.subjects
                     ? gallery_.EnrollPrint(first_ + index)
                     : LoadGallery::EnrollSweep(first_ + index - gallery_.subjects);
        },
        [&](size_t, const absl::StatusOr<v1::EnrollResult>& result) {
          if (result.ok()) return tally.Succeed(result->subject().subject_id());
          tally.Fail("", {}, result.status());
        });
    return tally.Report("Enrolled", run, json());
  }

  LoadGallery gallery_;
  uint64_t first_ = 1;
};

class CleanCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {.name = "bench clean",
            .summary = "Delete every subject whose id starts with whorl-bench/",
            .examples = {"whorl bench clean"}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    // They mostly wait, and deletions that come together share one sync of the server's log.
    WorkerPool deleters(32);
    Tally tally(0);
    v1::ListSubjectsRequest list;
    list.set_page_size(1000);
    const absl::Status run = client.ListSubjects(list, [&](const v1::ListSubjectsResponse& page) {
      std::vector<absl::Status> outcomes(page.subjects_size());
      std::atomic<bool> failed = false;
      deleters.ParallelFor(outcomes.size(), [&](size_t i) {
        v1::DeleteSubjectRequest request;
        request.set_subject_id(page.subjects(i).subject_id());
        if (failed || !request.subject_id().starts_with(kLoadPrefix)) return;
        outcomes[i] = client.DeleteSubject(request);
        outcomes[i].ok() ? tally.Succeed(request.subject_id()) : failed.store(true);
      });
      return failed ? *std::ranges::find_if_not(outcomes, &absl::Status::ok) : absl::OkStatus();
    });
    return tally.Report("Deleted", run, json());
  }
};

const Registration<FillCommand> fill_registration;
const Registration<CleanCommand> clean_registration;

}  // namespace
}  // namespace whorl::cli
