#include <iostream>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "clients/cli/record_flags.h"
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

void PrintSubject(const v1::Subject& subject, bool json) {
  if (json) {
    std::cout << ToJson(subject) << '\n';
    return;
  }
  Table table;
  table.AddRow({"Subject", subject.subject_id()});
  table.AddRow({"Gallery", subject.gallery()});
  table.AddRow({"Revision", absl::StrCat(subject.revision())});
  table.AddRow({"Created", FormatTime(subject.create_time())});
  table.AddRow({"Updated", FormatTime(subject.update_time())});
  for (const auto& [name, value] : std::map<std::string, std::string>(subject.attributes().begin(),
                                                                      subject.attributes().end())) {
    table.AddRow({"Attribute", absl::StrCat(name, "=", value)});
  }
  for (const std::string& other : subject.different_from()) table.AddRow({"Different from", other});
  for (int i = 0; i < subject.fingers_size(); ++i) {
    table.AddRow({absl::StrCat("Finger ", i + 1), DescribeFinger(subject.fingers(i))});
  }
  table.Print();
}

class ListCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {.name = "subjects list",
            .summary = "List all subjects, in the order of their enrolment",
            .details = "With --json, each line is one subject.",
            .examples = {"whorl subjects list | head",
                         "whorl subjects list --json | jq -r .subject_id"},
            .flags = {GalleryFlag(&gallery_)}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    Table table;
    if (!json()) table.AddRow({"SUBJECT", "FINGERS", "REVISION", "UPDATED"});
    v1::ListSubjectsRequest request;
    request.set_gallery(gallery_);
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

  std::string gallery_;
};

class ShowCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {
        .name = "subjects show",
        .summary = "Show a subject and its fingers",
        .examples = {"whorl subjects show alice", "whorl subjects show alice --json --samples"},
        .flags = {{"SUBJECT", &subject_id_, "The subject's id", /*required=*/true},
                  GalleryFlag(&gallery_),
                  {"--samples", &samples_, "With --json, include the samples as they were sent"}}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    if (samples_ && !json()) return absl::InvalidArgumentError("--samples needs --json");
    v1::GetSubjectRequest request;
    request.set_subject_id(subject_id_);
    request.set_gallery(gallery_);
    request.set_include_samples(samples_);
    WHORL_ASSIGN_OR_RETURN(const v1::GetSubjectResponse response, client.GetSubject(request));
    PrintSubject(response.subject(), json());
    return Exit::kSuccess;
  }

  std::string gallery_;
  std::string subject_id_;
  bool samples_ = false;
};

class UpdateCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {
        .name = "subjects update",
        .summary = "Change a subject's attributes, or remove one of its fingers",
        .details = "To add or replace a finger, see `whorl enroll --add` and --replace-fingers.",
        .examples = {"whorl subjects update alice --set 'name=Alice Ngata' --unset note",
                     "whorl subjects update alice --remove-position left-ring",
                     "whorl subjects update alice --remove-finger 3 --if-revision 2"},
        .flags = {{"SUBJECT", &subject_id_, "The subject's id", /*required=*/true},
                  GalleryFlag(&gallery_),
                  SetFlag(&assignments_),
                  {.names = "--unset",
                   .target = &removed_attributes_,
                   .help = "Remove an attribute; may be repeated",
                   .repeated = true},
                  {"--remove-position", &position_, "Remove every impression of this finger"},
                  {.names = "--remove-finger",
                   .target = &finger_,
                   .help = "Remove one impression, numbered as by `subjects show`",
                   .range = {{1, 1000}}},
                  {"--if-revision", &revision_, "Only if the subject has this revision"}}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    if (position_ && finger_)
      return absl::InvalidArgumentError("--remove-position excludes --remove-finger");
    if (position_ == "") return absl::InvalidArgumentError("--remove-position is empty");
    v1::UpdateSubjectRequest request;
    request.set_subject_id(subject_id_);
    request.set_gallery(gallery_);
    if (revision_) request.set_expected_revision(*revision_);
    WHORL_ASSIGN_OR_RETURN(*request.mutable_set_attributes(), ParseAssignments(assignments_));
    for (const std::string& name : removed_attributes_) request.add_remove_attributes(name);
    if (finger_) request.set_remove_finger_index(*finger_ - 1);
    if (position_) {
      WHORL_ASSIGN_OR_RETURN(const v1::FingerPosition position, ParsePosition(*position_));
      request.set_remove_position(position);
    }
    WHORL_ASSIGN_OR_RETURN(const v1::UpdateSubjectResponse response, client.UpdateSubject(request));
    PrintSubject(response.subject(), json());
    return Exit::kSuccess;
  }

  std::string subject_id_;
  std::string gallery_;
  std::vector<std::string> assignments_;
  std::vector<std::string> removed_attributes_;
  std::optional<std::string> position_;
  std::optional<uint64_t> finger_;
  std::optional<uint64_t> revision_;
};

class DifferentCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {.name = "subjects different",
            .summary = "Record that two subjects are different people",
            .details = "`whorl duplicates` and the check at enrolment then pass over this pair.",
            .examples =
                {"whorl subjects different alice anna --reason 'case 1187: both seen in person'",
                 "whorl subjects different alice anna --withdraw"},
            .flags = {{"SUBJECT", &subject_id_, "One subject's id", /*required=*/true},
                      {"OTHER", &other_id_, "The other's", /*required=*/true},
                      GalleryFlag(&gallery_),
                      {"--reason", &reason_, "For the audit log"},
                      {"--withdraw", &withdraw_, "Take the record back"}}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    v1::MarkDifferentRequest request;
    request.set_subject_id(subject_id_);
    request.set_other_subject_id(other_id_);
    request.set_gallery(gallery_);
    request.set_reason(reason_);
    request.set_withdraw(withdraw_);
    WHORL_RETURN_IF_ERROR(client.MarkDifferent(request));
    std::cout << (json()
                      ? ToJson(request)
                      : absl::StrCat(Printable(subject_id_), " and ", Printable(other_id_), " are ",
                                     withdraw_ ? "no longer " : "", "marked as different people."))
              << '\n';
    return Exit::kSuccess;
  }

  std::string subject_id_;
  std::string other_id_;
  std::string gallery_;
  std::string reason_;
  bool withdraw_ = false;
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
                      GalleryFlag(&gallery_),
                      {"--if-revision", &revision_, "Only if the subject has this revision"}}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    Exit exit = Exit::kSuccess;
    for (const std::string& id : subject_ids_) {
      v1::DeleteSubjectRequest request;
      request.set_subject_id(id);
      request.set_gallery(gallery_);
      if (revision_) request.set_expected_revision(*revision_);
      absl::Status status = client.DeleteSubject(request);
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
  std::string gallery_;
  std::optional<uint64_t> revision_;
};

const Registration<ListCommand> list_registration;
const Registration<ShowCommand> show_registration;
const Registration<UpdateCommand> update_registration;
const Registration<DifferentCommand> different_registration;
const Registration<DeleteCommand> delete_registration;

}  // namespace
}  // namespace whorl::cli
