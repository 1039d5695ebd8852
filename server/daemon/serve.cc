#include <filesystem>
#include <memory>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "server/cluster/router.h"
#include "server/daemon/commands.h"
#include "server/daemon/exposure.h"
#include "server/daemon/files.h"
#include "server/daemon/gauges.h"
#include "server/daemon/grpc_server.h"
#include "server/daemon/grpc_setup.h"
#include "server/daemon/logging.h"
#include "server/daemon/running.h"
#include "storage/ledger/upkeep.h"

namespace whorl::commands {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::unique_ptr<Registry>> OpenRegistry(const Settings& settings,
                                                       const LocalRegistry::Options& local) {
  if (settings.route_to.empty()) return LocalRegistry::Open(local);
  const Router::Options options{settings.database,
                                local.store.key.value(),
                                {settings.route_to, settings.route_ca, settings.route_cert,
                                 settings.route_key, settings.attempt_timeout},
                                local.sweep_matcher,
                                local.samples,
                                settings.log_kept};
  WHORL_ASSIGN_OR_RETURN(auto router, RetryWhileUnavailable([&] { return Router::Open(options); }));
  if (!IsReplicated(router->ledger()).value_or(true)) {
    LogWarning("the database has no synchronous standby, so losing it loses acknowledged writes");
  }
  return router;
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
  WHORL_ASSIGN_OR_RETURN(const LocalRegistry::Options options, LocalOptions(settings, metrics));
  const bool is_router = !settings.route_to.empty();

  // What follows is destroyed before the registry that it uses.
  std::unique_ptr<Registry> registry;
  Scheduler scheduler({WorkerPool::Shared().cores(), settings.max_queue, is_router});
  const absl::Cleanup stop_metrics = [&metrics] { metrics.StopServing(); };
  WHORL_RETURN_IF_ERROR(
      ServeMetrics(settings, metrics, [&] { return ReadGauges(service.registry(), scheduler); }));
  WHORL_ASSIGN_OR_RETURN(const auto health, HealthServer::Start(settings.health_listen));
  WHORL_ASSIGN_OR_RETURN(auto server, GrpcServer::Start(settings, service, scheduler));
  LogListening(settings, server->address());

  WHORL_ASSIGN_OR_RETURN(registry, stop.Load([&] { return OpenRegistry(settings, options); }));
  NoteLastBackup(settings, metrics);
  const Housekeeper housekeeper(*registry, HousekeeperOptions(settings, metrics));
  service.Start(*registry);
  server->ReportHealthy();
  health->SetServing(true);
  LogInfo(absl::StrFormat("ready: %d subjects from %s in %.1f s", registry->counts().subjects,
                          is_router ? "the database" : settings.data_dir,
                          absl::ToDoubleSeconds(absl::Now() - start)));

  const auto report = [&metrics](Fault fault, const absl::Status& status) {
    if (!status.ok()) metrics.ReportFault(fault, status);
  };
  stop.Await([&] {
    if (access_file) report(Fault::kAccessFile, access_file->Refresh());
    if (audit_log) report(Fault::kAuditLog, audit_log->FollowRotation());
  });
  health->SetServing(false);
  registry->CancelUpkeep();
  server.reset();
  return absl::OkStatus();
}

}  // namespace whorl::commands
