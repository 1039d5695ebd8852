#include "clients/cpp/client.h"

#include <google/protobuf/stubs/common.h>
#include <grpcpp/channel.h>
#include <sys/random.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "absl/random/random.h"
#include "absl/strings/cord.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "clients/cpp/channel.h"
#include "core/base/status_macros.h"
#include "whorl/v1/service.grpc.pb.h"

namespace whorl {
namespace {

using Stub = v1::WhorlService::Stub;

constexpr absl::Duration kFirstPause = absl::Milliseconds(20);
constexpr absl::Duration kLongestPause = absl::Seconds(1);
// In trailing metadata, and among the payloads of a status.
constexpr const char* kRefusalKey = "whorl-refusal-bin";

bool MayPass(const grpc::Status& status) {
  // gRPC refuses an oversized message with the code that also means "busy".
  return status.error_code() == grpc::UNAVAILABLE ||
         (status.error_code() == grpc::RESOURCE_EXHAUSTED &&
          !absl::StrContains(status.error_message(), "larger than max"));
}

bool IsHangUp(const std::string& message) {
  return message.contains("Socket closed") || message.contains("reset by peer") ||
         message.contains("Broken pipe");
}

// A router quotes what its own connections have told it.
bool IsAboutACluster(const std::string& message) {
  return message.starts_with("shard ") || message.starts_with("the database ");
}

// gRPC reports "failed to connect to all addresses; last error: CODE: ...: CAUSE".
std::string CauseOfNoConnection(const std::string& message) {
  const size_t colon = message.rfind(": ");
  std::string cause = colon == std::string::npos ? message : message.substr(colon + 2);
  if (message.contains("handshake") || message.contains("Peer name")) {
    return absl::StrCat("TLS failed; check the server's name and certificate (", cause, ")");
  }
  if (IsHangUp(message)) return "it hung up; it may want TLS or a client certificate";
  // gRPC drops each address for which it cannot set up the credentials.
  if (message.contains("empty address list")) {
    return "a certificate or key is not valid PEM, or they do not belong together";
  }
  return cause;
}

template <typename Request>
absl::Status PrepareWrite(Request& request) {
  if (request.request_id().empty()) request.set_request_id(NewRequestId());
  return CheckIdEncoding(request.subject_id());
}

}  // namespace

class Client::Caller {
 public:
  template <typename Request, typename Response>
  using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

  Caller(ClientOptions options, std::shared_ptr<grpc::Channel> channel)
      : options_(std::move(options)),
        channel_(std::move(channel)),
        stub_(v1::WhorlService::NewStub(channel_)) {}

  absl::Status AwaitConnection() const {
    const auto deadline = absl::ToChronoTime(absl::Now() + options_.timeout);
    while (true) {
      const grpc_connectivity_state state = channel_->GetState(/*try_to_connect=*/true);
      if (state == GRPC_CHANNEL_READY) return absl::OkStatus();
      if (state == GRPC_CHANNEL_TRANSIENT_FAILURE && !options_.wait_for_server) break;
      if (!channel_->WaitForStateChange(state, deadline)) {
        if (state == GRPC_CHANNEL_TRANSIENT_FAILURE) break;
        return Unreachable("it does not answer");
      }
    }
    // A channel tells why it failed only through a call.
    v1::GetStatsResponse ignored;
    std::optional<absl::Cord> no_refusal;
    const grpc::Status status =
        Attempt(&Stub::GetStats, v1::GetStatsRequest(), ignored, no_refusal);
    return Connected() ? absl::OkStatus()
                       : Unreachable(CauseOfNoConnection(status.error_message()));
  }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(Method<Request, Response> method, const Request& request) const {
    Response response;
    std::optional<absl::Cord> refusal;
    absl::Time give_up = absl::InfiniteFuture();
    for (absl::Duration pause = kFirstPause;; pause = std::min(2 * pause, kLongestPause)) {
      const grpc::Status status = Attempt(method, request, response, refusal);
      if (status.ok()) return response;
      give_up = std::min(give_up, absl::Now() + options_.retry_window);
      if (!MayPass(status) || absl::Now() >= give_up) return Explain(status, refusal);
      // Callers that were refused together must not come back together.
      absl::SleepFor(pause * absl::Uniform(absl::BitGen(), 0.5, 1.0));
    }
  }

  template <typename Request, typename Page>
  absl::Status CallForPages(Method<Request, Page> method, Request request,
                            absl::FunctionRef<absl::Status(const Page&)> visit) const {
    do {
      WHORL_ASSIGN_OR_RETURN(const Page page, Call(method, request));
      WHORL_RETURN_IF_ERROR(visit(page));
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

 private:
  template <typename Request, typename Response>
  grpc::Status Attempt(Method<Request, Response> method, const Request& request, Response& response,
                       std::optional<absl::Cord>& refusal) const {
    grpc::ClientContext context;
    context.set_deadline(absl::ToChronoTime(absl::Now() + options_.timeout));
    if (!options_.token.empty()) context.AddMetadata("authorization", "Bearer " + options_.token);
    grpc::Status status = ((*stub_).*method)(&context, request, &response);
    if (status.ok()) return status;
    const auto& trailers = context.GetServerTrailingMetadata();
    if (const auto found = trailers.find(kRefusalKey); found != trailers.end()) {
      refusal.emplace(absl::string_view(found->second.data(), found->second.size()));
    }
    return status;
  }

  bool Connected() const {
    return channel_->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_READY;
  }

  absl::Status Unreachable(const std::string& cause) const {
    return absl::UnavailableError(
        absl::StrCat("cannot reach the server at ", options_.address, ": ", cause));
  }

  absl::Status Explain(const grpc::Status& status, const std::optional<absl::Cord>& refusal) const {
    // A call may fail before the channel knows that it has lost its connection.
    if (status.error_code() == grpc::UNAVAILABLE && !IsAboutACluster(status.error_message()) &&
        (!Connected() || IsHangUp(status.error_message()))) {
      return Unreachable(CauseOfNoConnection(status.error_message()));
    }
    if (status.error_code() == grpc::DEADLINE_EXCEEDED) {
      return absl::DeadlineExceededError(absl::StrCat("the server did not answer within ",
                                                      absl::FormatDuration(options_.timeout)));
    }
    const auto code = static_cast<absl::StatusCode>(status.error_code());
    absl::Status error(code, status.error_message().empty() ? absl::StatusCodeToString(code)
                                                            : status.error_message());
    if (refusal) error.SetPayload(kRefusalKey, *refusal);
    return error;
  }

  const ClientOptions options_;
  const std::shared_ptr<grpc::Channel> channel_;
  const std::unique_ptr<Stub> stub_;
};

absl::StatusOr<Client> Client::Connect(const ClientOptions& options) {
  WHORL_ASSIGN_OR_RETURN(std::shared_ptr<grpc::Channel> channel, CreateChannel(options));
  auto caller = std::make_shared<const Caller>(options, std::move(channel));
  WHORL_RETURN_IF_ERROR(caller->AwaitConnection());
  return Client(std::move(caller));
}

absl::StatusOr<v1::EnrollResponse> Client::Enroll(v1::EnrollRequest request) const {
  WHORL_RETURN_IF_ERROR(PrepareWrite(request));
  return caller_->Call(&Stub::Enroll, request);
}

absl::StatusOr<v1::BatchEnrollResponse> Client::BatchEnroll(v1::BatchEnrollRequest request) const {
  for (v1::EnrollRequest& entry : *request.mutable_requests()) {
    WHORL_RETURN_IF_ERROR(PrepareWrite(entry));
  }
  return caller_->Call(&Stub::BatchEnroll, request);
}

absl::StatusOr<v1::UpdateSubjectResponse> Client::UpdateSubject(
    v1::UpdateSubjectRequest request) const {
  WHORL_RETURN_IF_ERROR(PrepareWrite(request));
  return caller_->Call(&Stub::UpdateSubject, request);
}

absl::Status Client::DeleteSubject(v1::DeleteSubjectRequest request) const {
  WHORL_RETURN_IF_ERROR(PrepareWrite(request));
  return caller_->Call(&Stub::DeleteSubject, request).status();
}

absl::StatusOr<v1::IdentifyResponse> Client::Identify(const v1::IdentifyRequest& request) const {
  return caller_->Call(&Stub::Identify, request);
}

absl::StatusOr<v1::VerifyResponse> Client::Verify(const v1::VerifyRequest& request) const {
  WHORL_RETURN_IF_ERROR(CheckIdEncoding(request.subject_id()));
  return caller_->Call(&Stub::Verify, request);
}

absl::StatusOr<v1::SweepVerifyResponse> Client::SweepVerify(
    const v1::SweepVerifyRequest& request) const {
  WHORL_RETURN_IF_ERROR(CheckIdEncoding(request.subject_id()));
  return caller_->Call(&Stub::SweepVerify, request);
}

absl::StatusOr<v1::CompareResponse> Client::Compare(const v1::CompareRequest& request) const {
  return caller_->Call(&Stub::Compare, request);
}

absl::StatusOr<v1::GetSubjectResponse> Client::GetSubject(
    const v1::GetSubjectRequest& request) const {
  WHORL_RETURN_IF_ERROR(CheckIdEncoding(request.subject_id()));
  return caller_->Call(&Stub::GetSubject, request);
}

absl::Status Client::ListSubjects(
    v1::ListSubjectsRequest request,
    absl::FunctionRef<absl::Status(const v1::ListSubjectsResponse&)> visit) const {
  return caller_->CallForPages(&Stub::ListSubjects, std::move(request), visit);
}

absl::StatusOr<v1::GetStatsResponse> Client::GetStats() const {
  return caller_->Call(&Stub::GetStats, v1::GetStatsRequest());
}

absl::Status Client::FindDuplicates(
    v1::FindDuplicatesRequest request,
    absl::FunctionRef<absl::Status(const v1::FindDuplicatesResponse&)> visit) const {
  return caller_->CallForPages(&Stub::FindDuplicates, std::move(request), visit);
}

absl::Status Client::MarkDifferent(v1::MarkDifferentRequest request) const {
  WHORL_RETURN_IF_ERROR(PrepareWrite(request));
  return caller_->Call(&Stub::MarkDifferent, request).status();
}

absl::StatusOr<v1::CreateGalleryResponse> Client::CreateGallery(
    const v1::CreateGalleryRequest& request) const {
  return caller_->Call(&Stub::CreateGallery, request);
}

absl::StatusOr<v1::UpdateGalleryResponse> Client::UpdateGallery(
    const v1::UpdateGalleryRequest& request) const {
  return caller_->Call(&Stub::UpdateGallery, request);
}

absl::StatusOr<v1::DeleteGalleryResponse> Client::DeleteGallery(
    const v1::DeleteGalleryRequest& request) const {
  return caller_->Call(&Stub::DeleteGallery, request);
}

absl::StatusOr<v1::ListGalleriesResponse> Client::ListGalleries() const {
  return caller_->Call(&Stub::ListGalleries, v1::ListGalleriesRequest());
}

absl::StatusOr<v1::BackupResponse> Client::Backup() const {
  return caller_->Call(&Stub::Backup, v1::BackupRequest());
}

absl::StatusOr<v1::PurgeResponse> Client::Purge() const {
  return caller_->Call(&Stub::Purge, v1::PurgeRequest());
}

absl::Status Client::ExportSubjects(
    v1::ExportSubjectsRequest request,
    absl::FunctionRef<absl::Status(const v1::ExportSubjectsResponse&)> visit) const {
  return caller_->CallForPages(&Stub::ExportSubjects, std::move(request), visit);
}

absl::StatusOr<v1::ImportSubjectsResponse> Client::ImportSubjects(
    const v1::ImportSubjectsRequest& request) const {
  return caller_->Call(&Stub::ImportSubjects, request);
}

absl::Status StatusOf(const v1::EnrollResult& result) {
  if (result.has_subject()) return absl::OkStatus();
  const auto code = static_cast<absl::StatusCode>(result.error().code());
  absl::Status status(result.has_error() ? code : absl::StatusCode::kUnknown,
                      result.error().message());
  if (result.error().has_refusal()) {
    status.SetPayload(kRefusalKey, absl::Cord(result.error().refusal().SerializeAsString()));
  }
  return status;
}

std::optional<v1::Refusal> RefusalOf(const absl::Status& status) {
  const auto bytes = status.GetPayload(kRefusalKey);
  v1::Refusal refusal;
  if (!bytes || !refusal.ParseFromString(std::string(*bytes))) return std::nullopt;
  return refusal;
}

std::string NewRequestId() {
  // From the kernel, since a generator in this process would repeat itself after a fork.
  std::array<char, 16> bits{};
  if (getentropy(bits.data(), bits.size()) != 0) std::abort();
  return absl::BytesToHexString({bits.data(), bits.size()});
}

absl::Status CheckIdEncoding(const std::string& subject_id) {
  return google::protobuf::internal::IsStructurallyValidUTF8(subject_id)
             ? absl::OkStatus()
             : absl::InvalidArgumentError("the subject id is not UTF-8");
}

}  // namespace whorl
