#include "server/cluster/shards.h"

#include <arpa/inet.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/security/tls_certificate_provider.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "server/cluster/node.grpc.pb.h"
#include "server/cluster/wire.h"

namespace whorl {
namespace {

// Replicas are taken in turn by all calls together, so a retry may meet the same bad one. Its
// refusals are quick, and so many attempts leave no real chance of meeting no other.
constexpr int kMaxAttempts = 40;
constexpr int kMaxAttemptsUnderOverload = 3;
constexpr absl::Duration kPausePerFailure = absl::Milliseconds(3);
// No third attempt starts later than this.
constexpr absl::Duration kPatience = absl::Seconds(10);
constexpr absl::Duration kDescribeTimeout = absl::Seconds(3);
constexpr absl::Duration kStopCheckPeriod = absl::Milliseconds(20);

constexpr const char* kServiceConfig =
    R"({"loadBalancingConfig": [{"round_robin": {}}], "healthCheckConfig": {"serviceName": ""}})";

// The scheme of gRPC's that reads HOST:PORT.
std::optional<std::string> SchemeOf(const std::string& address) {
  const size_t colon = address.rfind(':');
  const std::string host = address.substr(0, colon);
  uint32_t port = 0;
  if (colon == std::string::npos || host.empty() ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port == 0 || port > UINT16_MAX) {
    return std::nullopt;
  }
  if (in_addr ipv4{}; inet_pton(AF_INET, host.c_str(), &ipv4) == 1) return "ipv4:";
  if (host.starts_with('[') && host.ends_with(']')) return "ipv6:";
  if (host.find_first_of(":/;") != std::string::npos) return std::nullopt;
  return "dns:///";
}

absl::StatusOr<std::string> TargetOf(const std::string& address) {
  const std::vector<std::string> replicas = absl::StrSplit(address, ',');
  const std::optional<std::string> scheme = SchemeOf(replicas.front());
  const auto is_alike = [&scheme](const std::string& replica) {
    return SchemeOf(replica) == scheme;
  };
  if (scheme && std::ranges::all_of(replicas, is_alike) &&
      (replicas.size() == 1 || scheme != "dns:///")) {
    return *scheme + address;
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "a shard is NAME:PORT, or IP:PORT,IP:PORT,... without blanks, and not \"", address, "\""));
}

std::shared_ptr<grpc::ChannelCredentials> CredentialsOf(const Shards::Options& options) {
  namespace tls = grpc::experimental;
  if (options.ca_file.empty()) return grpc::InsecureChannelCredentials();
  tls::TlsChannelCredentialsOptions files;
  files.set_certificate_provider(std::make_shared<tls::FileWatcherCertificateProvider>(
      options.key_file, options.certificate_file, options.ca_file, /*refresh_interval_sec=*/1));
  files.watch_root_certs();
  files.watch_identity_key_cert_pairs();
  return tls::TlsCredentials(files);
}

grpc::ChannelArguments ChannelArguments() {
  grpc::ChannelArguments arguments;
  arguments.SetServiceConfigJSON(kServiceConfig);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, node::kCertificateName);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetMaxReceiveMessageSize(-1);
  // A frozen node's kernel still acknowledges packets, so only a ping finds it out.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 1000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 3000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // Despite its name, this is how long an attempt to connect may take.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 3000);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  return arguments;
}

}  // namespace

struct Shards::Shard {
  explicit Shard(std::shared_ptr<grpc::Channel> to) : channel(std::move(to)), stub(channel) {}

  bool HasNoHealthyReplica() const {
    return channel->GetState(/*try_to_connect=*/true) == GRPC_CHANNEL_TRANSIENT_FAILURE;
  }

  std::shared_ptr<grpc::Channel> channel;
  node::Node::Stub stub;
};

// One request to every shard at once, driven by the calling thread.
template <typename Request, typename Response>
class Shards::FanOut {
 public:
  using Reader = std::unique_ptr<grpc::ClientAsyncResponseReader<Response>>;
  using Method = Reader (node::Node::Stub::*)(grpc::ClientContext*, const Request&,
                                              grpc::CompletionQueue*);

  struct Policy {
    absl::Duration attempt_timeout;
    int max_attempts = 1;
    bool needs_all = false;
  };

  FanOut(const Shards& shards, Method method, Request request, Policy policy)
      : shards_(shards),
        method_(method),
        request_(std::move(request)),
        policy_(policy),
        calls_(shards.shards_.size()) {}

  ~FanOut() {
    for (Call& call : calls_) {
      if (call.context) call.context->TryCancel();
    }
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) {
    }
  }

  std::vector<absl::StatusOr<Response>> Run(const std::function<bool()>& should_stop) {
    using Answers = std::vector<absl::StatusOr<Response>>;
    Answers answers(calls_.size());
    for (size_t open = calls_.size(); open > 0;) {
      if (should_stop && should_stop()) {
        return Answers(calls_.size(),
                       absl::CancelledError("the search was stopped before it was complete"));
      }
      Call* const call = AwaitOne(StartDueAttempts());
      if (call == nullptr || (!call->status.ok() && PlanRetry(*call))) continue;
      --open;
      if (!call->status.ok() && policy_.needs_all) return Answers(calls_.size(), FailureOf(*call));
      answers[ShardOf(*call)] = call->status.ok()
                                    ? absl::StatusOr<Response>(std::move(call->response))
                                    : FailureOf(*call);
    }
    return answers;
  }

 private:
  struct Call {
    absl::Time due = absl::InfinitePast();  // Of the next attempt.
    int attempts = 0;
    std::optional<grpc::ClientContext> context;
    Reader reader;
    Response response;
    grpc::Status status;
  };

  int ShardOf(const Call& call) const { return static_cast<int>(&call - calls_.data()); }

  // Returns when to look again.
  absl::Time StartDueAttempts() {
    const absl::Time now = absl::Now();
    absl::Time next = now + kStopCheckPeriod;
    for (Call& call : calls_) {
      if (call.due <= now) Start(call, now + policy_.attempt_timeout);
      next = std::min(next, call.due);
    }
    return next;
  }

  void Start(Call& call, absl::Time deadline) {
    const Buckets buckets = shards_.BucketsOf(ShardOf(call));
    request_.mutable_demand()->set_first_bucket(buckets.first);
    request_.mutable_demand()->set_last_bucket(buckets.last);
    call.due = absl::InfiniteFuture();
    ++call.attempts;
    call.reader.reset();  // It lives in the last attempt's context.
    call.context.emplace().set_deadline(absl::ToChronoTime(deadline));
    call.reader =
        (shards_.shards_[ShardOf(call)]->stub.*method_)(&*call.context, request_, &queue_);
    call.reader->Finish(&call.response, &call.status, &call);
  }

  // Null if no attempt has ended by then.
  Call* AwaitOne(absl::Time until) {
    void* tag = nullptr;
    bool ok = false;
    const auto event = queue_.AsyncNext(&tag, &ok, absl::ToChronoTime(until));
    return event == grpc::CompletionQueue::GOT_EVENT ? static_cast<Call*>(tag) : nullptr;
  }

  // Returns whether there is to be another attempt.
  bool PlanRetry(Call& call) const {
    const grpc::StatusCode code = call.status.error_code();
    if (code == grpc::INVALID_ARGUMENT || call.attempts >= policy_.max_attempts ||
        (code == grpc::RESOURCE_EXHAUSTED && call.attempts >= kMaxAttemptsUnderOverload) ||
        (call.attempts > 1 && absl::Now() > start_ + kPatience) ||
        shards_.shards_[ShardOf(call)]->HasNoHealthyReplica()) {
      return false;
    }
    call.due = absl::Now() + kPausePerFailure * (call.attempts - 1);
    return true;
  }

  absl::Status FailureOf(const Call& call) const {
    const bool is_overloaded = call.status.error_code() == grpc::RESOURCE_EXHAUSTED;
    return {is_overloaded ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kUnavailable,
            absl::StrCat("shard ", ShardOf(call), " of ", calls_.size(),
                         " cannot be searched: ", call.status.error_message())};
  }

  const Shards& shards_;
  const Method method_;
  Request request_;
  const Policy policy_;
  const absl::Time start_ = absl::Now();
  grpc::CompletionQueue queue_;
  std::vector<Call> calls_;
};

absl::StatusOr<std::unique_ptr<Shards>> Shards::Connect(const Options& options) {
  if (options.addresses.empty() || options.addresses.size() > kBuckets) {
    return absl::InvalidArgumentError(absl::StrCat("a cluster has 1 to ", kBuckets, " shards"));
  }
  std::unique_ptr<Shards> shards(new Shards(options.attempt_timeout));
  const std::shared_ptr<grpc::ChannelCredentials> credentials = CredentialsOf(options);
  for (const std::string& address : options.addresses) {
    WHORL_ASSIGN_OR_RETURN(const std::string target, TargetOf(address));
    auto channel = grpc::CreateCustomChannel(target, credentials, ChannelArguments());
    channel->GetState(/*try_to_connect=*/true);
    shards->shards_.push_back(std::make_unique<Shard>(std::move(channel)));
  }
  return shards;
}

Shards::Shards(absl::Duration attempt_timeout) : attempt_timeout_(attempt_timeout) {}

Shards::~Shards() = default;

std::vector<absl::StatusOr<node::SearchResponse>> Shards::Search(
    node::SearchRequest request, bool needs_all, const std::function<bool()>& should_stop) const {
  // Nothing bounds an exhaustive search but its caller.
  const absl::Duration timeout = request.exhaustive()
                                     ? absl::InfiniteDuration()
                                     : attempt_timeout_ * std::max(1.0F, request.effort());
  return FanOut<node::SearchRequest, node::SearchResponse>(*this, &node::Node::Stub::AsyncSearch,
                                                           std::move(request),
                                                           {timeout, kMaxAttempts, needs_all})
      .Run(should_stop);
}

std::vector<absl::StatusOr<node::DescribeResponse>> Shards::Describe(
    node::DescribeRequest request) const {
  return FanOut<node::DescribeRequest, node::DescribeResponse>(
             *this, &node::Node::Stub::AsyncDescribe, std::move(request), {kDescribeTimeout})
      .Run(nullptr);
}

}  // namespace whorl
