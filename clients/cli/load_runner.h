#ifndef WHORL_CLIENTS_CLI_LOAD_RUNNER_H_
#define WHORL_CLIENTS_CLI_LOAD_RUNNER_H_

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

// Makes calls on a schedule and times them. It knows nothing of what they are.

namespace whorl::cli {

// Makes one call, and says whether the answer was a match.
using TimedCall = std::function<absl::StatusOr<bool>()>;

struct CallKind {
  std::string name;
  // Its share of the mix, relative to the others.
  double weight = 1;
  // Readies this kind's `index`th call, off the clock. Called from several threads.
  std::function<TimedCall(uint64_t index)> prepare;
};

struct LoadOptions {
  int callers = 1;
  // Zero is a closed loop: each caller calls again when it has its answer. Otherwise calls fall due
  // at random at this rate, and are timed from then, so that a stall counts against every call that
  // it held up.
  double calls_per_second = 0;
  absl::Duration duration = absl::Seconds(10);
  uint64_t seed = 1;
};

struct CallResults {
  struct Errors {
    uint64_t count = 0;
    std::string first_message;
  };

  // Of the calls that succeeded, ascending.
  std::vector<float> latencies_ms;
  uint64_t matches = 0;
  std::map<absl::StatusCode, Errors> errors;

  // The least latency that `percent` of the successes were within; 0 if there were none.
  double Percentile(double percent) const;
};

struct LoadResults {
  // One for each kind, in their order.
  std::vector<CallResults> kinds;
  // Until the last answer.
  absl::Duration elapsed;
  // Calls that fell due but found no caller free before the time was up.
  uint64_t unsent = 0;
};

LoadResults RunLoad(const std::vector<CallKind>& mix, const LoadOptions& options);

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_LOAD_RUNNER_H_
