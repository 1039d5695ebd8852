#include "server/daemon/grpc_server.h"

#include <grpcpp/grpcpp.h>

#include <atomic>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "server/daemon/grpc_setup.h"
#include "whorl/v1/service.grpc.pb.h"

namespace whorl {
namespace {

using Stream = grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

constexpr int kCoresPerPoller = 8;
constexpr int kReflectionThreads = 8;

// Takes each method as a stream of raw bytes. On the wire a unary call is the same, but a stream's
// message is received only when it is asked for, so a refused caller costs no memory.
class RawService : public v1::WhorlService::Service {
 public:
  RawService() {
    for (const Method& method : Methods()) {
      MarkMethodStreamed(method.index, nullptr);
      MarkMethodRaw(method.index);
    }
  }

  using Service::RequestAsyncBidiStreaming;
};

std::string ToString(const grpc::string_ref& text) { return {text.data(), text.size()}; }

std::string Header(const grpc::ServerContext& context, const char* name) {
  const auto found = context.client_metadata().find(name);
  return found == context.client_metadata().end() ? "" : ToString(found->second);
}

// The alternative names, or without any the common name.
std::vector<std::string> CertificateNames(const grpc::AuthContext& peer) {
  std::vector<grpc::string_ref> found = peer.FindPropertyValues(GRPC_X509_SAN_PROPERTY_NAME);
  if (found.empty()) found = peer.FindPropertyValues(GRPC_X509_CN_PROPERTY_NAME);
  std::vector<std::string> names(found.size());
  std::ranges::transform(found, names.begin(), ToString);
  return names;
}

}  // namespace

class GrpcServer::Transport {
 public:
  Transport(const Settings& settings, Service& service, Scheduler& scheduler);
  ~Transport();

  // 0 if the address could not be had.
  int port() const { return port_; }

  void SetServing(bool serving) {
    server_->GetHealthCheckService()->SetServingStatus("", serving);
    server_->GetHealthCheckService()->SetServingStatus(v1::WhorlService::service_full_name(),
                                                       serving);
  }

 private:
  class Exchange;

  void CountExchanges(int change) {
    absl::MutexLock lock(&mutex_);
    exchanges_ += change;
  }

  Service& service_;
  Scheduler& scheduler_;
  const bool checks_certificates_;
  RawService raw_;
  int port_ = 0;
  std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues_;
  std::unique_ptr<grpc::Server> server_;
  absl::Mutex mutex_;
  int exchanges_ ABSL_GUARDED_BY(mutex_) = 0;
  std::vector<std::jthread> pollers_;
};

// One call, from waiting for it to sending its reply. It deletes itself.
class GrpcServer::Transport::Exchange {
 public:
  // What a completion queue hands back.
  struct Event {
    Exchange* exchange;
    void (Exchange::*handler)(bool ok);
  };

  static void Await(Transport& transport, const Method& method,
                    grpc::ServerCompletionQueue& queue) {
    auto* const exchange = new Exchange(transport, method, queue);
    exchange->context_.AsyncNotifyWhenDone(&exchange->closed_);
    transport.raw_.RequestAsyncBidiStreaming(method.index, &exchange->context_, &exchange->stream_,
                                             &queue, &queue, exchange->Then(&Exchange::OnArrival));
  }

 private:
  Exchange(Transport& transport, const Method& method, grpc::ServerCompletionQueue& queue)
      : transport_(transport), method_(method), queue_(queue) {
    transport.CountExchanges(+1);
  }

  Event* Then(void (Exchange::*handler)(bool)) {
    next_.handler = handler;
    return &next_;
  }

  void OnArrival(bool ok) {
    if (!ok) return Destroy();  // The server is stopping, and no call began.
    Await(transport_, method_, queue_);
    deadline_ = absl::FromChrono(context_.deadline());
    call_.emplace(transport_.service_, method_, Describe());
    absl::Status status = call_->Admit();
    lane_ = transport_.service_.LaneOf(method_);
    if (status.ok() && lane_ != Lane::kInstant)
      status = transport_.scheduler_[lane_].CheckRoom(deadline_);
    if (!status.ok()) return Reply(status);
    stream_.Read(&request_, Then(&Exchange::OnRequest));
  }

  Origin Describe() const {
    Origin origin{{Header(context_, "authorization")}};
    if (transport_.checks_certificates_) {
      origin.credentials.certificate_names = CertificateNames(*context_.auth_context());
    }
    if (transport_.service_.audits()) {
      origin.address = context_.peer();
      origin.request_id = Header(context_, "x-request-id");
    }
    return origin;
  }

  void OnRequest(bool ok) {
    if (!ok) return Reply(absl::InvalidArgumentError("the request is missing or too large"));
    request_bytes_ = request_.Length();
    if (lane_ != Lane::kInstant) return Submit(lane_, &Exchange::Read);
    if (request_bytes_ > 1024) return Reply(absl::InvalidArgumentError("the request is too large"));
    Read();
  }

  void Submit(Lane lane, void (Exchange::*step)()) {
    const auto run = [this, step] {
      if (IsAbandoned()) return Reply(absl::CancelledError("the caller has gone"));
      (this->*step)();
    };
    const absl::Status status =
        transport_.scheduler_[lane].Submit({run, request_bytes_, deadline_});
    if (!status.ok()) Reply(status);
  }

  void Read() {
    if (const absl::Status status = Parse(); !status.ok()) return Reply(status);
    if (call_->lane() != lane_) return Submit(call_->lane(), &Exchange::Run);
    Run();
  }

  absl::Status Parse() {
    grpc::Slice bytes;
    const bool is_whole = request_.DumpToSingleSlice(&bytes).ok();
    request_.Clear();
    if (!is_whole) return absl::InvalidArgumentError("the request cannot be read");
    return call_->Read({reinterpret_cast<const char*>(bytes.begin()), bytes.size()});
  }

  void Run() {
    Reply(call_->Run([this] { return IsAbandoned(); }));
  }

  bool IsAbandoned() const { return is_closed_ || absl::Now() >= deadline_; }

  void Reply(const absl::StatusOr<std::string>& response) {
    absl::Status status = response.status();
    if (absl::IsCancelled(status) && absl::Now() >= deadline_) {
      status = absl::DeadlineExceededError("the deadline has passed");
    }
    call_->Finish(status);
    call_.reset();
    if (status.ok()) {
      grpc::Slice bytes(*response);
      stream_.WriteAndFinish({&bytes, 1}, {}, grpc::Status::OK, Then(&Exchange::Release));
    } else {
      status.ForEachPayload([this](absl::string_view key, const absl::Cord& value) {
        context_.AddTrailingMetadata(std::string(key), std::string(value));
      });
      stream_.Finish({static_cast<grpc::StatusCode>(status.code()), std::string(status.message())},
                     Then(&Exchange::Release));
    }
  }

  void OnClosed(bool ok) {
    is_closed_ = true;
    Release(ok);
  }

  void Release(bool /*ok*/) {
    if (--events_to_come_ == 0) Destroy();
  }

  void Destroy() {
    Transport& transport = transport_;
    delete this;
    transport.CountExchanges(-1);
  }

  Transport& transport_;
  const Method& method_;
  grpc::ServerCompletionQueue& queue_;
  grpc::ServerContext context_;
  Stream stream_{&context_};
  Event next_{this, nullptr};
  Event closed_{this, &Exchange::OnClosed};
  int events_to_come_ = 2;  // The reply is sent, and the call is closed. One thread sees both.
  std::atomic<bool> is_closed_ = false;
  absl::Time deadline_;
  Lane lane_ = Lane::kInstant;  // Where the request is read.
  grpc::ByteBuffer request_;
  size_t request_bytes_ = 0;
  std::optional<Service::Call> call_;
};

GrpcServer::Transport::Transport(const Settings& settings, Service& service, Scheduler& scheduler)
    : service_(service),
      scheduler_(scheduler),
      checks_certificates_(!settings.tls_client_ca.empty()) {
  const auto builder = Listen(settings.listen, CredentialsOf(settings), kReflectionThreads, port_);
  builder->RegisterService(&raw_);
  for (int i = 0; i <= (WorkerPool::Shared().cores() - 1) / kCoresPerPoller; ++i) {
    queues_.push_back(builder->AddCompletionQueue());
  }
  server_ = builder->BuildAndStart();
  if (server_ == nullptr) port_ = 0;
  if (server_ != nullptr) SetServing(false);

  for (const auto& owner : queues_) {
    grpc::ServerCompletionQueue& queue = *owner;
    if (server_ != nullptr) {
      for (const Method& method : Methods()) Exchange::Await(*this, method, queue);
    }
    pollers_.emplace_back([&queue] {
      void* tag = nullptr;
      for (bool ok = false; queue.Next(&tag, &ok);) {
        const Exchange::Event event = *static_cast<Exchange::Event*>(tag);
        (event.exchange->*event.handler)(ok);
      }
    });
  }
}

GrpcServer::Transport::~Transport() {
  if (server_ != nullptr) ShutDown(*server_);
  const auto all_ended = [this] {
    mutex_.AssertReaderHeld();
    return exchanges_ == 0;
  };
  absl::MutexLock lock(&mutex_, absl::Condition(&all_ended));
  for (const auto& queue : queues_) queue->Shutdown();
}

GrpcServer::GrpcServer() = default;
GrpcServer::~GrpcServer() = default;

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(const Settings& settings,
                                                              Service& service,
                                                              Scheduler& scheduler) {
  std::unique_ptr<GrpcServer> server(new GrpcServer);
  server->transport_ = std::make_unique<Transport>(settings, service, scheduler);
  WHORL_ASSIGN_OR_RETURN(server->address_,
                         BoundAddress(settings.listen, server->transport_->port()));
  return server;
}

void GrpcServer::ReportHealthy() { transport_->SetServing(true); }

}  // namespace whorl
