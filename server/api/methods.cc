#include "server/api/methods.h"

#include <google/protobuf/descriptor.h>

#include <algorithm>

#include "server/api/handlers.h"

namespace whorl {
namespace {

using handlers::Context;

const google::protobuf::ServiceDescriptor& Declaration() {
  return *v1::GetStatsRequest::descriptor()->file()->FindServiceByName("WhorlService");
}

template <typename Request, typename Response>
void Bind(absl::Status (*handler)(const Context&, const Request&, Response&), Lane lane,
          std::vector<Method>& methods) {
  const auto handle = [handler](const Context& context, const Message& in, Message& out) {
    return handler(context, static_cast<const Request&>(in), static_cast<Response&>(out));
  };
  for (int i = 0; i < Declaration().method_count(); ++i) {
    const google::protobuf::MethodDescriptor& declared = *Declaration().method(i);
    if (declared.input_type() != Request::descriptor()) continue;
    methods[i] = {
        i,    declared.name(), &Request::default_instance(), &Response::default_instance(),
        lane, handle};
  }
}

std::vector<Method> BindAll() {
  std::vector<Method> methods(Declaration().method_count());
  Bind(handlers::Identify, Lane::kInteractive, methods);
  Bind(handlers::Verify, Lane::kInteractive, methods);
  Bind(handlers::SweepVerify, Lane::kInteractive, methods);
  Bind(handlers::Compare, Lane::kInteractive, methods);
  Bind(handlers::GetSubject, Lane::kInteractive, methods);
  Bind(handlers::ListSubjects, Lane::kInteractive, methods);
  Bind(handlers::Enroll, Lane::kWrite, methods);
  Bind(handlers::UpdateSubject, Lane::kWrite, methods);
  Bind(handlers::MarkDifferent, Lane::kWrite, methods);
  Bind(handlers::CreateGallery, Lane::kWrite, methods);
  Bind(handlers::UpdateGallery, Lane::kWrite, methods);
  Bind(handlers::DeleteGallery, Lane::kWrite, methods);
  Bind(handlers::DeleteSubject, Lane::kWrite, methods);
  Bind(handlers::BatchEnroll, Lane::kBulk, methods);
  Bind(handlers::ImportSubjects, Lane::kBulk, methods);
  Bind(handlers::ExportSubjects, Lane::kBulk, methods);
  Bind(handlers::FindDuplicates, Lane::kDeepSearch, methods);
  Bind(handlers::Backup, Lane::kAdmin, methods);
  Bind(handlers::Purge, Lane::kAdmin, methods);
  Bind(handlers::ListGalleries, Lane::kInstant, methods);
  Bind(handlers::GetStats, Lane::kInstant, methods);
  return methods;
}

}  // namespace

const std::vector<Method>& Methods() {
  static const auto* const methods = new std::vector(BindAll());
  return *methods;
}

const Method* MethodFor(const Message& request) {
  const auto found = std::ranges::find_if(Methods(), [&](const Method& method) {
    return method.request->GetDescriptor() == request.GetDescriptor();
  });
  return found == Methods().end() ? nullptr : &*found;
}

bool IsDeepSearch(const Message& request) {
  const auto* search = As<v1::IdentifyRequest>(request);
  return search != nullptr && (search->exhaustive() || search->effort() > kMaxInteractiveEffort);
}

}  // namespace whorl
