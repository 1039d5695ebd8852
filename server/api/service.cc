#include "server/api/service.h"

#include <spdlog/spdlog.h>

#include "absl/strings/escaping.h"
#include "core/base/status_macros.h"
#include "server/api/handlers.h"
#include "storage/digest.h"

namespace whorl {
namespace {

constexpr size_t kRequestIdBytes = 16;

// Returns whether the call goes on with what may be stale.
absl::StatusOr<bool> CatchUpFor(const Message& request, Registry& registry) {
  if (As<v1::CompareRequest>(request) != nullptr) return false;  // It reads no gallery.
  absl::Status status = registry.CatchUp();
  if (status.ok()) return false;
  const auto* const search = As<v1::IdentifyRequest>(request);
  if (absl::IsUnavailable(status) && search != nullptr && search->allow_stale()) return true;
  return status;
}

}  // namespace

Lane Service::LaneOf(const Method& method) const {
  const bool would_wait =
      method.lane == Lane::kInstant && registry() != nullptr && registry()->is_remote();
  return would_wait ? Lane::kInteractive : method.lane;
}

absl::StatusOr<std::string> Service::Handle(const Method& method, std::string_view request,
                                            Origin origin) {
  Call call(*this, method, std::move(origin));
  absl::StatusOr<std::string> response = [&]() -> absl::StatusOr<std::string> {
    WHORL_RETURN_IF_ERROR(call.Admit());
    WHORL_RETURN_IF_ERROR(call.Read(request));
    return call.Run([] { return false; });
  }();
  call.Finish(response.status());
  return response;
}

Service::Call::Call(Service& service, const Method& method, Origin origin)
    : service_(service),
      method_(method),
      origin_(std::move(origin)),
      request_(method.request->New(&arena_)),
      response_(method.response->New(&arena_)) {}

absl::Status Service::Call::Admit() {
  if (service_.registry() == nullptr) return absl::UnavailableError("the gallery is still loading");
  WHORL_ASSIGN_OR_RETURN(caller_, service_.callers_.Authenticate(origin_.credentials));
  WHORL_RETURN_IF_ERROR(service_.callers_.Charge(caller_, start_));
  return AuthorizeUnread(caller_.grants, *request_);
}

absl::Status Service::Call::Read(std::string_view request) {
  WHORL_RETURN_IF_ERROR(ParseRequest(request, *request_));
  return Authorize(caller_.grants, *request_);
}

absl::StatusOr<std::string> Service::Call::Run(std::function<bool()> should_stop) {
  WHORL_ASSIGN_OR_RETURN(const bool is_stale, CatchUpFor(*request_, *service_.registry()));
  const handlers::Context context{*service_.registry(),
                                  service_.metrics_,
                                  service_.options_.backups,
                                  caller_.grants,
                                  std::move(should_stop),
                                  refusals_,
                                  is_stale};
  WHORL_RETURN_IF_ERROR(method_.handle(context, *request_, *response_));
  return response_->SerializeAsString();
}

void Service::Call::Finish(const absl::Status& outcome) {
  const absl::Duration time = absl::Now() - start_;
  service_.metrics_.CountCall(method_.index, outcome.code(), time);
  if (absl::IsDataLoss(outcome)) {
    spdlog::error("{}: {}", method_.name, std::string(outcome.message()));
  } else if (spdlog::should_log(spdlog::level::debug)) {
    spdlog::debug("{} {} in {}", method_.name, absl::StatusCodeToString(outcome.code()),
                  absl::FormatDuration(time));
  }

  // A call that was turned away for load did nothing, and a flood of them must stay cheap.
  const bool was_shed = absl::IsResourceExhausted(outcome) && request_->ByteSizeLong() == 0;
  const bool is_about_nobody = method_.lane == Lane::kInstant && outcome.ok();
  if (!service_.audits() || service_.registry() == nullptr || was_shed || is_about_nobody) return;
  if (origin_.request_id.empty()) {
    origin_.request_id = absl::BytesToHexString(RandomBytes(kRequestIdBytes));
  }
  const absl::Status recorded = service_.options_.audit_log->Record(
      {method_.name, caller_.name, origin_.address, origin_.request_id, *request_, *response_,
       outcome, refusals_});
  if (!recorded.ok()) service_.metrics_.ReportFault(Fault::kAuditLog, recorded);
}

}  // namespace whorl
