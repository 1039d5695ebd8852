#include "server/daemon/node_server.h"

#include <grpcpp/grpcpp.h>

#include <atomic>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/synchronization/notification.h"
#include "core/base/status_macros.h"
#include "server/cluster/node.grpc.pb.h"
#include "server/cluster/wire.h"
#include "server/daemon/grpc_setup.h"

namespace whorl {
namespace {

// After this the router is better served by another replica.
constexpr absl::Duration kCatchUpPatience = absl::Seconds(2);
constexpr absl::Duration kCancelCheckPeriod = absl::Milliseconds(20);
// They only wait: for the follower, and then for a lane.
constexpr int kMaxCalls = 1024;
constexpr int kIdleThreads = 8;
// A router looks a shard's name up again only when a connection ends, and so finds new replicas.
constexpr int kConnectionAgeMilliseconds = 30'000;

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

Lane LaneOf(const SearchOptions& options) {
  const bool is_deep =
      options.exhaustive || options.effort > kMaxInteractiveEffort || options.before;
  return is_deep ? Lane::kDeepSearch : Lane::kInteractive;
}

}  // namespace

class NodeServer::Handlers final : public node::Node::Service {
 public:
  Handlers(Scheduler& scheduler, Metrics& metrics) : scheduler_(scheduler), metrics_(metrics) {}

  void Serve(const LocalRegistry& registry, Follower& follower) {
    registry_ = &registry;
    follower_ = &follower;
  }

  grpc::Status Search(grpc::ServerContext* context, const node::SearchRequest* request,
                      node::SearchResponse* response) override {
    const absl::StatusOr<Findings> findings = Find(*context, *request);
    if (findings.ok()) *response = node::ResponseFor(*findings);
    return ToGrpc(findings.status());
  }

  grpc::Status Describe(grpc::ServerContext* /*context*/, const node::DescribeRequest* request,
                        node::DescribeResponse* response) override {
    if (const absl::Status met = Meet(request->demand()).status(); !met.ok()) return ToGrpc(met);
    const Registry::IndexInfo info = registry_->DescribeIndex();
    response->set_index(info.name);
    response->mutable_memory_bytes()->insert(info.memory_bytes.begin(), info.memory_bytes.end());
    return grpc::Status::OK;
  }

 private:
  // Returns whether the node falls short in the way that `demand` allows.
  absl::StatusOr<bool> Meet(const node::Demand& demand) const {
    Follower* const follower = follower_;
    if (follower == nullptr) return absl::UnavailableError("the node is loading");
    if (demand.cluster_id() != follower->cluster_id()) {
      return absl::UnavailableError("the node follows another database than the router");
    }
    const auto [first, last] = follower->buckets();
    if (std::cmp_not_equal(demand.first_bucket(), first) ||
        std::cmp_not_equal(demand.last_bucket(), last)) {
      return absl::UnavailableError(absl::StrFormat(
          "the node holds buckets %d to %d, not %d to %d: --route-to and --shard disagree", first,
          last, demand.first_bucket(), demand.last_bucket()));
    }
    absl::Status applied = follower->Await({demand.position(), demand.token()}, kCatchUpPatience);
    if (applied.ok()) return false;
    if (demand.allow_stale() && follower->state().is_ready) return true;
    return applied;
  }

  absl::StatusOr<Findings> Find(grpc::ServerContext& context, const node::SearchRequest& request) {
    WHORL_ASSIGN_OR_RETURN(SearchOptions options, node::OptionsIn(request));
    WHORL_ASSIGN_OR_RETURN(const bool is_stale, Meet(request.demand()));
    std::atomic<bool> is_cancelled = false;
    options.should_stop = [&is_cancelled] { return is_cancelled.load(); };
    options.part_of_gallery = follower_.load()->buckets().part();

    const auto search = [&]() -> absl::StatusOr<Findings> {
      WHORL_ASSIGN_OR_RETURN(const Probe probe, node::ProbeIn(request, registry_->samples()));
      const std::vector galleries(request.galleries().begin(), request.galleries().end());
      return registry_->Search(galleries, probe, options, {});
    };
    absl::StatusOr<Findings> findings;
    absl::Notification done;
    const auto run = [&] {
      findings = search();
      done.Notify();
    };
    WHORL_RETURN_IF_ERROR(scheduler_[LaneOf(options)].Submit(
        {run, request.ByteSizeLong(), absl::FromChrono(context.deadline())}));
    while (!done.WaitForNotificationWithTimeout(kCancelCheckPeriod))
      is_cancelled = context.IsCancelled();

    WHORL_RETURN_IF_ERROR(findings.status());
    metrics_.CountSearch(findings->work);
    findings->shortfall.is_stale = is_stale;
    return findings;
  }

  Scheduler& scheduler_;
  Metrics& metrics_;
  const LocalRegistry* registry_ = nullptr;  // Set before `follower_`, and read after it.
  std::atomic<Follower*> follower_ = nullptr;
};

absl::StatusOr<std::unique_ptr<NodeServer>> NodeServer::Start(const Settings& settings,
                                                              Scheduler& scheduler,
                                                              Metrics& metrics) {
  std::unique_ptr<NodeServer> node(new NodeServer(scheduler, metrics));
  int port = 0;
  const auto builder = Listen(settings.listen, CredentialsOf(settings), kMaxCalls, port);
  builder->RegisterService(node->handlers_.get());
  // By default a thread ends with its call, and the next call waits for a new one.
  builder->SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kIdleThreads);
  builder->AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, kConnectionAgeMilliseconds);
  // Otherwise a router's pings would be taken for abuse.
  builder->AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder->AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  node->server_ = builder->BuildAndStart();
  WHORL_ASSIGN_OR_RETURN(node->address_, BoundAddress(settings.listen, node->server_ ? port : 0));
  node->SetServing(false);
  return node;
}

NodeServer::NodeServer(Scheduler& scheduler, Metrics& metrics)
    : handlers_(std::make_unique<Handlers>(scheduler, metrics)) {}

NodeServer::~NodeServer() = default;

void NodeServer::Serve(const LocalRegistry& registry, Follower& follower) {
  handlers_->Serve(registry, follower);
}

void NodeServer::SetServing(bool serving) {
  server_->GetHealthCheckService()->SetServingStatus("", serving);
}

void NodeServer::Stop() { ShutDown(*server_); }

}  // namespace whorl
