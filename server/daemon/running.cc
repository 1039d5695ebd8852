#include "server/daemon/running.h"

#include <malloc.h>

#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "server/daemon/exposure.h"
#include "server/daemon/files.h"
#include "server/daemon/logging.h"

namespace whorl {
namespace {

constexpr int kTicksPerTrim = 8;

}  // namespace

StopSignals::StopSignals() {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGTERM);
  sigaddset(&signals_, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
}

void StopSignals::Await(absl::FunctionRef<void()> tick) const {
  for (int64_t ticks = 0; !Comes(kTick); ++ticks) {
    // Left to itself, glibc keeps what a bulk enrolment or a large request has freed.
    if (ticks % kTicksPerTrim == 0) malloc_trim(0);
    tick();
  }
  LogInfo("stopping");
}

bool StopSignals::Comes(absl::Duration within) const {
  const timespec limit = absl::ToTimespec(within);
  return sigtimedwait(&signals_, nullptr, &limit) > 0;
}

void StopSignals::ExitIfSignalled() const {
  if (!Comes(absl::ZeroDuration())) return;
  LogInfo("stopped while loading");
  std::_Exit(EXIT_SUCCESS);
}

bool PauseIfUnavailable(const absl::Status& status, absl::Status& last) {
  if (!absl::IsUnavailable(status)) return false;
  if (std::exchange(last, status) != status)
    LogWarning(absl::StrCat("waiting, as ", status.message()));
  absl::SleepFor(absl::Milliseconds(500));
  return true;
}

absl::StatusOr<LocalRegistry::Options> LocalOptions(const Settings& settings, Metrics& metrics) {
  WHORL_ASSIGN_OR_RETURN(Store::Options store, StoreOptions(settings.data_dir, settings.key_file));
  LocalRegistry::Options options{std::move(store),
                                 settings.index,
                                 settings.sweep_matcher,
                                 {.keep_images = !settings.discard_images}};
  if (!settings.codebook_file.empty()) {
    WHORL_ASSIGN_OR_RETURN(options.index.codebook, ReadFile(settings.codebook_file));
    if (options.index.codebook.empty()) {
      return absl::InvalidArgumentError(settings.codebook_file + " is empty");
    }
  }
  options.on_table_error = [&metrics](const absl::Status& status) {
    metrics.ReportFault(Fault::kIndexTable, status);
  };
  return options;
}

Housekeeper::Options HousekeeperOptions(const Settings& settings, Metrics& metrics) {
  return {.purge_within = settings.purge_within,
          .reextract = !settings.no_reextract,
          .on_error = [&metrics](const absl::Status& status) {
            metrics.ReportFault(Fault::kUpkeep, status);
          }};
}

absl::Status ServeMetrics(const Settings& settings, Metrics& metrics,
                          std::function<std::vector<Metrics::Gauge>()> read_gauges) {
  const std::string& address = settings.metrics_listen;
  if (address.empty()) return absl::OkStatus();
  WHORL_ASSIGN_OR_RETURN(const int port, metrics.Serve(address, std::move(read_gauges)));
  LogInfo(absl::StrCat("metrics on ", address.substr(0, address.rfind(':')), ":", port));
  return absl::OkStatus();
}

void LogListening(const Settings& settings, const std::string& address) {
  LogInfo("listening on " + address);
  if (settings.insecure && !IsLocalAddress(settings.listen)) {
    LogWarning("--insecure: the network may be able to read and change the gallery");
  }
}

}  // namespace whorl
