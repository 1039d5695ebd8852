#ifndef WHORL_CLIENTS_CLI_BULK_H_
#define WHORL_CLIENTS_CLI_BULK_H_

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "clients/cli/command.h"
#include "clients/cli/terminal.h"
#include "clients/cpp/client.h"

// What the commands that store many subjects share.

namespace whorl::cli {

// A batch is full at either size. In bytes it stays far below the server's limit on fields, even
// when it is all lists of minutiae.
inline constexpr size_t kBatchSubjects = 1000;
inline constexpr size_t kBatchBytes = size_t{4} << 20;

// Counts what became of each subject, and lists the failures on standard error as they come.
// Thread-safe.
class Tally {
 public:
  // `total` is for the progress bar; 0 is unknown.
  explicit Tally(size_t total) : progress_(total) {}

  // `notices` are for the JSON report.
  void Succeed(const std::string& subject_id, const std::vector<std::string>& notices = {});
  void Fail(const std::string& subject_id, const std::vector<std::string>& paths,
            const absl::Status& error);

  // Nothing is stored, and the summary says so.
  void MarkDryRun() { is_dry_run_ = true; }

  // Prints the summary, in which `done` is a word such as "Enrolled". `run` is an error if the work
  // was cut short.
  absl::StatusOr<Exit> Report(const char* done, const absl::Status& run, bool json);

 private:
  struct Failure {
    std::string subject_id;
    std::vector<std::string> paths;
    absl::Status error;
  };

  ProgressBar progress_;
  bool is_dry_run_ = false;
  absl::Mutex mutex_;
  size_t succeeded_ ABSL_GUARDED_BY(mutex_) = 0;
  std::string last_id_ ABSL_GUARDED_BY(mutex_);
  std::vector<Failure> failures_ ABSL_GUARDED_BY(mutex_);
  std::multimap<std::string, std::string> notices_by_id_ ABSL_GUARDED_BY(mutex_);
};

struct Pace {
  size_t batch_subjects = kBatchSubjects;
  size_t batches_in_flight = 3;
};

// Enrols subjects 0 to `count` - 1 in batches, several at a time, so that the server is busy while
// the next requests are made. Both functions are called from several threads: `make` for a request,
// and `finish` with a result that has a subject, or with the error, which may be that of `make`.
// Stops at the first call that fails as a whole, and returns that error.
absl::Status EnrollInBatches(
    const Client& client, size_t count,
    absl::FunctionRef<absl::StatusOr<v1::EnrollRequest>(size_t)> make,
    absl::FunctionRef<void(size_t, const absl::StatusOr<v1::EnrollResult>&)> finish,
    const Pace& pace = {});

// The pace for requests like `pattern`. NOT_FOUND if the caller has no such gallery.
absl::StatusOr<Pace> PaceFor(const Client& client, const v1::EnrollRequest& pattern);

// What to tell of a result whose `overridden` is set.
std::string DescribeOverride(const v1::EnrollResult& result);

// `error` with what the user can do about it, if it refuses an enrolment.
absl::Status WithAdvice(const absl::Status& error);

// `error` with another message, and still with its refusal.
absl::Status Reworded(const absl::Status& error, const std::string& message);

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_BULK_H_
