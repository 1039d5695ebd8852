#include <malloc.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <memory>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "server/daemon/commands.h"
#include "server/daemon/exposure.h"
#include "server/daemon/files.h"
#include "server/daemon/gauges.h"
#include "server/daemon/grpc_server.h"
#include "server/daemon/logging.h"
#include "server/gallery/housekeeper.h"

namespace whorl::commands {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kTick = absl::Milliseconds(250);
constexpr int kTicksPerTrim = 8;

// Keeps SIGTERM and SIGINT from every thread that is started later, until they are waited for.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGTERM);
    sigaddset(&signals_, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  bool Await(absl::Duration time) const {
    const timespec limit = absl::ToTimespec(time);
    return sigtimedwait(&signals_, nullptr, &limit) > 0;
  }

 private:
  sigset_t signals_;
};

absl::StatusOr<Registry::Options> RegistryOptions(const Settings& settings, Metrics& metrics) {
  Registry::Options options{
      {}, settings.index, settings.sweep_matcher, {.keep_images = !settings.discard_images}};
  WHORL_ASSIGN_OR_RETURN(options.store, StoreOptions(settings.data_dir, settings.key_file));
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

absl::StatusOr<std::unique_ptr<Registry>> Load(const Registry::Options& options,
                                               const StopSignals& stop) {
  auto loading = std::async(std::launch::async, Registry::Open, options);
  while (loading.wait_for(absl::ToChronoMilliseconds(kTick)) != std::future_status::ready) {
    if (!stop.Await(absl::ZeroDuration())) continue;
    // Loading may take minutes, and is as safe to cut short as anything else.
    LogInfo("stopped while loading");
    std::_Exit(EXIT_SUCCESS);
  }
  return loading.get();
}

// A purge could not then rid the data directory of a deleted subject.
absl::Status CheckOutsideDataDir(const Settings& settings, const std::string& path) {
  if (path.empty()) return absl::OkStatus();
  std::error_code ignored;  // Opening the path reports it.
  const auto resolve = [&](const std::string& name) {
    return (fs::weakly_canonical(fs::absolute(name, ignored), ignored) / "").string();
  };
  if (!resolve(path).starts_with(resolve(settings.data_dir))) return absl::OkStatus();
  return absl::InvalidArgumentError(path + " must be outside the data directory");
}

void NoteLastBackup(const Settings& settings, Metrics& metrics) {
  if (settings.backup_dir.empty()) return;
  const auto backups = ListBackups(settings.backup_dir);
  if (backups.ok() && !backups->empty()) metrics.SetLastBackup(backups->back().time);
}

}  // namespace

absl::Status Serve(const Settings& settings) {
  const absl::Time start = absl::Now();
  const StopSignals stop;
  WHORL_RETURN_IF_ERROR(CheckExposure(settings));
  WHORL_RETURN_IF_ERROR(CheckOutsideDataDir(settings, settings.audit_log));
  WHORL_RETURN_IF_ERROR(CheckOutsideDataDir(settings, settings.backup_dir));
  std::unique_ptr<AuditLog> audit_log;
  if (!settings.audit_log.empty()) {
    WHORL_ASSIGN_OR_RETURN(audit_log, AuditLog::Open(settings.audit_log));
  }
  Service service(
      {settings.rate_limit, {settings.backup_dir, settings.backups_kept}, audit_log.get()});
  Metrics& metrics = service.metrics();
  std::optional<AccessFile> access_file;
  if (!settings.access_file.empty()) {
    WHORL_RETURN_IF_ERROR(access_file.emplace(settings.access_file, service.callers()).Load());
  }
  WHORL_ASSIGN_OR_RETURN(const Registry::Options options, RegistryOptions(settings, metrics));

  // What follows is destroyed before the registry that it uses.
  std::unique_ptr<Registry> registry;
  Scheduler scheduler({WorkerPool::Shared().cores(), settings.max_queue});
  const absl::Cleanup stop_metrics = [&metrics] { metrics.StopServing(); };
  if (const std::string& address = settings.metrics_listen; !address.empty()) {
    const auto read_gauges = [&] { return ReadGauges(service.registry(), scheduler); };
    WHORL_ASSIGN_OR_RETURN(const int port, metrics.Serve(address, read_gauges));
    LogInfo(absl::StrFormat("metrics on %s:%d", address.substr(0, address.rfind(':')), port));
  }
  WHORL_ASSIGN_OR_RETURN(auto server, GrpcServer::Start(settings, service, scheduler));
  LogInfo("listening on " + server->address());
  if (settings.insecure && !IsLocalAddress(settings.listen)) {
    LogWarning("--insecure: the network may be able to read and change the gallery");
  }

  WHORL_ASSIGN_OR_RETURN(registry, Load(options, stop));
  NoteLastBackup(settings, metrics);
  const auto report_upkeep = [&metrics](const absl::Status& status) {
    metrics.ReportFault(Fault::kUpkeep, status);
  };
  const Housekeeper housekeeper(*registry, {.purge_within = settings.purge_within,
                                            .reextract = !settings.no_reextract,
                                            .on_error = report_upkeep});
  service.Start(*registry);
  server->ReportHealthy();
  LogInfo(absl::StrFormat("ready: %d subjects from %s in %.1f s", registry->stats().subjects,
                          settings.data_dir, absl::ToDoubleSeconds(absl::Now() - start)));

  const auto report = [&metrics](Fault fault, const absl::Status& status) {
    if (!status.ok()) metrics.ReportFault(fault, status);
  };
  for (int64_t tick = 0; !stop.Await(kTick); ++tick) {
    // Left to itself, glibc keeps what a bulk enrolment or a large request has freed.
    if (tick % kTicksPerTrim == 0) malloc_trim(0);
    if (access_file) report(Fault::kAccessFile, access_file->Refresh());
    if (audit_log) report(Fault::kAuditLog, audit_log->FollowRotation());
  }
  LogInfo("stopping");
  registry->store().database().CancelScrubs();
  server.reset();
  return absl::OkStatus();
}

}  // namespace whorl::commands
