#include <atomic>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "server/cluster/follower.h"
#include "server/daemon/commands.h"
#include "server/daemon/exposure.h"
#include "server/daemon/gauges.h"
#include "server/daemon/grpc_setup.h"
#include "server/daemon/logging.h"
#include "server/daemon/node_server.h"
#include "server/daemon/running.h"

namespace whorl::commands {

absl::Status ServeNode(const Settings& settings) {
  const StopSignals stop;
  WHORL_RETURN_IF_ERROR(CheckExposure(settings));
  Metrics metrics;
  WHORL_ASSIGN_OR_RETURN(LocalRegistry::Options options, LocalOptions(settings, metrics));
  // In a folder of its own, so that a node never rewrites a lone server's gallery, and a lone
  // server never takes a shard for the whole.
  options.store.data_dir /= "shard";

  // Each is destroyed before those that it uses.
  std::unique_ptr<Ledger> ledger;
  std::unique_ptr<LocalRegistry> registry;
  Scheduler scheduler({WorkerPool::Shared().cores(), settings.max_queue});
  WHORL_ASSIGN_OR_RETURN(const auto health, HealthServer::Start(settings.health_listen));
  WHORL_ASSIGN_OR_RETURN(const auto server, NodeServer::Start(settings, scheduler, metrics));
  std::unique_ptr<Follower> follower;
  std::atomic<const Follower*> watched = nullptr;
  const absl::Cleanup stop_serving = [&] {
    server->Stop();
    metrics.StopServing();
  };
  WHORL_RETURN_IF_ERROR(ServeMetrics(settings, metrics, [&] {
    const Follower* const following = watched;
    return ReadGauges(following != nullptr ? registry.get() : nullptr, following, scheduler);
  }));
  LogListening(settings, server->address());

  const auto open_ledger = [&] {
    return Ledger::Open(settings.database, options.store.key.value());
  };
  WHORL_ASSIGN_OR_RETURN(ledger, stop.Load([&] { return RetryWhileUnavailable(open_ledger); }));
  WHORL_ASSIGN_OR_RETURN(registry, stop.Load([&] { return LocalRegistry::Open(options); }));

  const auto [index, count] = settings.shard.value();
  const auto on_readiness = [&, index, count](bool is_ready) {
    server->SetServing(is_ready);
    health->SetServing(is_ready);
    if (!is_ready) return LogWarning("reloading: the log does not lead on from what this node has");
    LogInfo(absl::StrFormat("ready: %d subjects in shard %d of %d", registry->counts().subjects,
                            index, count));
  };
  const auto on_error = [&metrics](const absl::Status& status) {
    metrics.ReportFault(Fault::kFollowing, status);
  };
  WHORL_ASSIGN_OR_RETURN(follower,
                         Follower::Start(*ledger, *registry,
                                         {Buckets::OfShard(index, count), on_readiness, on_error}));
  server->Serve(*registry, *follower);
  watched = follower.get();
  const Housekeeper housekeeper(*registry, HousekeeperOptions(settings, metrics));

  stop.Await([] {});
  health->SetServing(false);
  registry->CancelUpkeep();
  return absl::OkStatus();
}

}  // namespace whorl::commands
