#include "clients/console/calls.h"

#include <google/protobuf/util/json_util.h>

#include <functional>
#include <optional>

#include "absl/strings/str_cat.h"
#include "clients/cli/remote_command.h"
#include "clients/cli/terminal.h"
#include "clients/console/dropped_file.h"
#include "clients/console/pictures.h"
#include "core/base/status_macros.h"

namespace whorl::console {
namespace {

template <typename Response>
absl::StatusOr<std::string> Print(const absl::StatusOr<Response>& response) {
  if (!response.ok()) return response.status();
  return cli::ToJson(*response);
}

// Calls `function` with `leading` and then the request that `json` spells.
template <typename Request, typename Function, typename... Leading>
absl::StatusOr<std::string> Call(const std::string& json, Function function,
                                 const Leading&... leading) {
  Request request;
  const auto parsed = google::protobuf::util::JsonStringToMessage(json, &request);
  if (!parsed.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the request cannot be read: ", parsed.message().as_string()));
  }
  return Print(std::invoke(function, leading..., std::move(request)));
}

absl::StatusOr<v1::ListSubjectsResponse> ListOnePage(const Client& client,
                                                     v1::ListSubjectsRequest request) {
  std::optional<v1::ListSubjectsResponse> first;
  absl::Status status = client.ListSubjects(std::move(request), [&](const auto& page) {
    first = page;
    return absl::CancelledError();
  });
  if (!first) return status;
  return *std::move(first);
}

absl::StatusOr<v1::DeleteSubjectResponse> Delete(const Client& client,
                                                 v1::DeleteSubjectRequest request) {
  WHORL_RETURN_IF_ERROR(client.DeleteSubject(std::move(request)));
  return v1::DeleteSubjectResponse();
}

absl::StatusOr<ViewSubjectResponse> ViewSubject(const Client& client,
                                                v1::GetSubjectRequest request) {
  request.set_include_samples(true);
  WHORL_ASSIGN_OR_RETURN(v1::GetSubjectResponse stored, client.GetSubject(request));
  ViewSubjectResponse view;
  *view.mutable_pictures() = DrawSubject(stored.subject());
  view.mutable_subject()->Swap(stored.mutable_subject());
  view.mutable_subject()->clear_samples();
  return view;
}

absl::StatusOr<std::string> Dispatch(const Client& client, const Connection& connection,
                                     const std::string& method, const std::string& json) {
  if (method == "GetConnection") return cli::ToJson(connection);
  if (method == "ReadFile") return Call<ReadFileRequest>(json, ReadDroppedFile);
  if (method == "ViewSubject") return Call<v1::GetSubjectRequest>(json, ViewSubject, client);
  if (method == "GetStats") return Print(client.GetStats());
  if (method == "ListGalleries") return Print(client.ListGalleries());
  if (method == "ListSubjects") return Call<v1::ListSubjectsRequest>(json, ListOnePage, client);
  if (method == "DeleteSubject") return Call<v1::DeleteSubjectRequest>(json, Delete, client);
  if (method == "Enroll") return Call<v1::EnrollRequest>(json, &Client::Enroll, client);
  if (method == "Identify") return Call<v1::IdentifyRequest>(json, &Client::Identify, client);
  if (method == "Verify") return Call<v1::VerifyRequest>(json, &Client::Verify, client);
  if (method == "SweepVerify") {
    return Call<v1::SweepVerifyRequest>(json, &Client::SweepVerify, client);
  }
  return absl::UnimplementedError("the console has no such call");
}

}  // namespace

Reply Answer(const Client& client, const Connection& connection, const std::string& method,
             const std::string& json) {
  absl::StatusOr<std::string> answer = Dispatch(client, connection, method, json);
  if (answer.ok()) return {true, *std::move(answer)};
  v1::Error error;
  error.set_code(answer.status().raw_code());
  // It may quote a file's bytes, and JSON must be UTF-8.
  error.set_message(cli::Printable(std::string(answer.status().message())));
  if (auto refusal = RefusalOf(answer.status())) *error.mutable_refusal() = *std::move(refusal);
  return {false, cli::ToJson(error)};
}

}  // namespace whorl::console
