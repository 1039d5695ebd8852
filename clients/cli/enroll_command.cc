#include "absl/strings/str_cat.h"
#include "clients/cli/bulk.h"
#include "clients/cli/enrolment_plan.h"
#include "clients/cli/files.h"
#include "clients/cli/remote_command.h"
#include "clients/cli/samples.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

// `error` with the subject's files before it, unless it names one of them already.
absl::Status AboutFiles(const PlannedSubject& subject, const absl::Status& error) {
  absl::Status named = NameFiles(error, subject.paths);
  for (const std::string& path : subject.paths) {
    if (named.message().substr(0, path.size()) == path) return named;
  }
  const size_t others = subject.paths.size() - 1;
  const char* hint = absl::IsAlreadyExists(error) ? " (see --add and --replace)" : "";
  return About(subject.paths.front() + (others > 0 ? absl::StrCat(" and ", others, " more") : ""),
               {error.code(), absl::StrCat(error.message(), hint)});
}

class EnrollCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    Usage usage = {
        .name = "enroll",
        .summary = "Enrol files, or all that is in a folder",
        .details =
            "Each file is a subject, whose id is the file's path below the folder without its\n"
            "extension. With --id-from=stem, 17_1.ist and 17_2.ist are subject 17; with\n"
            "--id-from=folder, alice/thumb.ist and alice/index.ist are subject alice.\n"
            "A bad file is listed and fails its own subject only. It is safe to run the same\n"
            "command again, as after an interruption: what is enrolled already stays as it is.",
        .examples = {"whorl enroll people/", "whorl enroll --id alice thumb.png index.wsq",
                     "whorl enroll --id-field 2.018 cards/",
                     "whorl enroll --id-from folder people/",
                     "whorl enroll --id bob --dpi 569 minutiae.csv",
                     "whorl enroll --id carol --add --stripe-height 8 swipe.png",
                     "whorl enroll --id dan --frames capture/"},
        .flags = {
            {"PATH", &paths_, "Files and folders", /*required=*/true},
            {"--id", &plan_.only_id, "Enrol all the files as this one subject"},
            {"--generate-id", &generate_id_, "Likewise, under an id that the server makes up"},
            {.names = "--id-from",
             .target = &id_source_,
             .help = "What tells whose a file is (name)",
             .choices = {"name", "stem", "folder"}},
            {"--id-field", &id_field_, "Take each card's id from this Type-2 field, as 2.018"},
            {"--id-prefix", &plan_.id_prefix, "Put this before every id"},
            {"--frames", &plan_.frames, "Take each innermost folder as one sweep's frames"},
            {"--add", &add_, "Add to the samples of a subject that exists"},
            {"--replace", &replace_, "Replace the samples of a subject that exists"},
            {"--if-revision", &revision_, "Only if the subject has this revision; 0 for none"}}};
    reader_.AddFlags(usage.flags);
    return usage;
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    WHORL_RETURN_IF_ERROR(CheckFlags());
    if (generate_id_) plan_.only_id = "";
    if (id_source_ == "stem") plan_.id_source = IdSource::kStem;
    if (id_source_ == "folder") plan_.id_source = IdSource::kFolder;
    if (id_field_) plan_.id_source = IdSource::kContent;
    const std::vector<PlannedSubject> subjects = PlanEnrolment(paths_, plan_);

    Tally tally(subjects.size());
    const absl::Status run = EnrollInBatches(
        client, subjects.size(), [&](size_t index) { return MakeRequest(subjects[index]); },
        [&](size_t index, const absl::StatusOr<v1::EnrollResult>& result) {
          const PlannedSubject& subject = subjects[index];
          if (result.ok()) {
            tally.Succeed(result->subject().subject_id(),
                          ShowNotices(result->notices(), subject.paths));
          } else {
            tally.Fail(subject.id, subject.paths, AboutFiles(subject, result.status()));
          }
        });
    return tally.Report("Enrolled", run, json());
  }

  absl::Status CheckFlags() const {
    if (add_ && replace_) return absl::InvalidArgumentError("--add excludes --replace");
    if (plan_.only_id == "") return absl::InvalidArgumentError("--id is empty");
    if (id_field_ == "") return absl::InvalidArgumentError("--id-field is empty");
    if (plan_.only_id.has_value() + generate_id_ + !id_source_.empty() + id_field_.has_value() >
        1) {
      return absl::InvalidArgumentError(
          "--id, --generate-id, --id-from and --id-field exclude each other");
    }
    if ((generate_id_ || id_field_) && !plan_.id_prefix.empty()) {
      return absl::InvalidArgumentError("--generate-id and --id-field exclude --id-prefix");
    }
    return absl::OkStatus();
  }

  absl::StatusOr<v1::EnrollRequest> MakeRequest(const PlannedSubject& subject) const {
    WHORL_RETURN_IF_ERROR(subject.problem);
    v1::EnrollRequest request;
    request.set_subject_id(subject.id);
    request.set_subject_id_field(id_field_.value_or(""));
    WHORL_ASSIGN_OR_RETURN(*request.mutable_samples(), reader_.Read(subject.paths));
    if (add_) request.set_mode(v1::ENROLL_MODE_ADD);
    if (replace_) request.set_mode(v1::ENROLL_MODE_REPLACE);
    if (revision_) request.set_expected_revision(*revision_);
    return request;
  }

  std::vector<std::string> paths_;
  PlanOptions plan_;
  SampleReader reader_;
  std::string id_source_;
  std::optional<std::string> id_field_;
  bool generate_id_ = false;
  bool add_ = false;
  bool replace_ = false;
  std::optional<uint64_t> revision_;
};

const Registration<EnrollCommand> registration;

}  // namespace
}  // namespace whorl::cli
