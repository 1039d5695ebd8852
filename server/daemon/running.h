#ifndef WHORL_SERVER_DAEMON_RUNNING_H_
#define WHORL_SERVER_DAEMON_RUNNING_H_

#include <csignal>
#include <functional>
#include <future>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/api/metrics.h"
#include "server/daemon/settings.h"
#include "server/gallery/housekeeper.h"
#include "server/gallery/local_registry.h"

// What every kind of server does between its start and its stop.

namespace whorl {

// Keeps SIGTERM and SIGINT from every thread that is started later, until they are waited for.
class StopSignals {
 public:
  StopSignals();

  // Returns what `load` does. Loading may take minutes, and is as safe to cut short as anything
  // else, so a signal meanwhile ends the process.
  auto Load(const auto& load) const {
    auto loading = std::async(std::launch::async, load);
    while (loading.wait_for(absl::ToChronoMilliseconds(kTick)) != std::future_status::ready)
      ExitIfSignalled();
    return loading.get();
  }

  // Calls `tick` a few times a second, until a signal comes.
  void Await(absl::FunctionRef<void()> tick) const;

 private:
  static constexpr absl::Duration kTick = absl::Milliseconds(250);

  bool Comes(absl::Duration within) const;
  void ExitIfSignalled() const;

  sigset_t signals_;
};

// Whether `status` is UNAVAILABLE. If so, this logs its cause, unless it was the `last`, and
// pauses.
bool PauseIfUnavailable(const absl::Status& status, absl::Status& last);

// The parts of a cluster may be started in any order.
auto RetryWhileUnavailable(const auto& open) {
  absl::Status last;
  auto opened = open();
  while (PauseIfUnavailable(opened.status(), last)) opened = open();
  return opened;
}

absl::StatusOr<LocalRegistry::Options> LocalOptions(const Settings& settings, Metrics& metrics);
Housekeeper::Options HousekeeperOptions(const Settings& settings, Metrics& metrics);

// Does nothing without --metrics-listen.
absl::Status ServeMetrics(const Settings& settings, Metrics& metrics,
                          std::function<std::vector<Metrics::Gauge>()> read_gauges);

void LogListening(const Settings& settings, const std::string& address);

}  // namespace whorl

#endif  // WHORL_SERVER_DAEMON_RUNNING_H_
