#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "clients/cli/remote_command.h"
#include "clients/cli/samples.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

std::string FormatTime(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%S UTC", absl::FromUnixSeconds(time.seconds()),
                          absl::UTCTimeZone());
}

class ListCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {.name = "subjects list",
            .summary = "List all subjects, in the order of their enrolment",
            .details = "With --json, each line is one subject.",
            .examples = {"whorl subjects list | head",
                         "whorl subjects list --json | jq -r .subject_id"}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    Table table;
    if (!json()) table.AddRow({"SUBJECT", "FINGERS", "REVISION", "UPDATED"});
    v1::ListSubjectsRequest request;
    request.set_page_size(1000);
    WHORL_RETURN_IF_ERROR(client.ListSubjects(request, [&](const v1::ListSubjectsResponse& page) {
      for (const v1::Subject& subject : page.subjects()) {
        if (json()) {
          std::cout << ToJson(subject) << '\n';
        } else {
          table.AddRow({subject.subject_id(), absl::StrCat(subject.fingers_size()),
                        absl::StrCat(subject.revision()), FormatTime(subject.update_time())});
        }
      }
      table.Print();
      return absl::OkStatus();
    }));
    return Exit::kSuccess;
  }
};

class ShowCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {
        .name = "subjects show",
        .summary = "Show a subject and its fingers",
        .examples = {"whorl subjects show alice", "whorl subjects show alice --json --samples"},
        .flags = {{"SUBJECT", &subject_id_, "The subject's id", /*required=*/true},
                  {"--samples", &samples_, "With --json, include the samples as they were sent"}}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    if (samples_ && !json()) return absl::InvalidArgumentError("--samples needs --json");
    v1::GetSubjectRequest request;
    request.set_subject_id(subject_id_);
    request.set_include_samples(samples_);
    WHORL_ASSIGN_OR_RETURN(const v1::GetSubjectResponse response, client.GetSubject(request));
    const v1::Subject& subject = response.subject();
    if (json()) {
      std::cout << ToJson(subject) << '\n';
      return Exit::kSuccess;
    }

    Table table;
    table.AddRow({"Subject", subject.subject_id()});
    table.AddRow({"Revision", absl::StrCat(subject.revision())});
    table.AddRow({"Created", FormatTime(subject.create_time())});
    table.AddRow({"Updated", FormatTime(subject.update_time())});
    for (const v1::Finger& finger : subject.fingers()) {
      table.AddRow({"Finger", DescribeFinger(finger)});
    }
    table.Print();
    return Exit::kSuccess;
  }

  std::string subject_id_;
  bool samples_ = false;
};

class DeleteCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {.name = "subjects delete",
            .summary = "Delete subjects",
            .details =
                "Goes on past ids that are unknown. With --json, each line is one deleted subject.",
            .examples = {"whorl subjects delete alice bob",
                         "whorl subjects delete alice --if-revision 3"},
            .flags = {{"SUBJECT", &subject_ids_, "The subjects' ids", /*required=*/true},
                      {"--if-revision", &revision_, "Only if the subject has this revision"}}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    Exit exit = Exit::kSuccess;
    for (const std::string& id : subject_ids_) {
      v1::DeleteSubjectRequest request;
      request.set_subject_id(id);
      if (revision_) request.set_expected_revision(*revision_);
      const absl::Status status = client.DeleteSubject(request);
      if (status.ok()) {
        std::cout << (json() ? ToJson(request) : "Deleted " + Printable(id) + ".") << '\n';
      } else if (absl::IsNotFound(status) || absl::IsAborted(status) ||
                 absl::IsInvalidArgument(status)) {
        Complain(absl::StrCat(id, ": ", status.message()));
        exit = Exit::kError;
      } else {
        return status;
      }
    }
    return exit;
  }

  std::vector<std::string> subject_ids_;
  std::optional<uint64_t> revision_;
};

const Registration<ListCommand> list_registration;
const Registration<ShowCommand> show_registration;
const Registration<DeleteCommand> delete_registration;

}  // namespace
}  // namespace whorl::cli
