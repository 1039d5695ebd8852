#include <iostream>

#include "absl/strings/str_cat.h"
#include "clients/cli/bulk.h"
#include "clients/cli/enrolment_plan.h"
#include "clients/cli/files.h"
#include "clients/cli/manifest_enrolment.h"
#include "clients/cli/record_flags.h"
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
  return Reworded(error, absl::StrCat(subject.paths.front(),
                                      others > 0 ? absl::StrCat(" and ", others, " more") : "",
                                      ": ", WithAdvice(error).message()));
}

// All of its fingers, so that an operator can tell which to capture again.
void ShowEnrolled(const v1::Subject& subject) {
  for (int i = 0; i < subject.fingers_size(); ++i) {
    std::cerr << "Finger " << i + 1 << ": " << DescribeFinger(subject.fingers(i)) << '\n';
  }
}

class EnrollCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    Usage usage = {
        .name = "enroll",
        .summary = "Enrol files, all that is in a folder, or the rows of a manifest",
        .details =
            "Each file is a subject, whose id is the file's path below the folder without its\n"
            "extension. With --id-from=stem, 17_1.ist and 17_2.ist are subject 17; with\n"
            "--id-from=folder, alice/thumb.ist and alice/index.ist are subject alice.\n"
            "A manifest is a CSV file with the columns subject, position and file.\n"
            "A bad file is listed and fails its own subject only. It is safe to run the same\n"
            "command again, as after an interruption: what is enrolled already stays as it is.",
        .examples =
            {"whorl enroll people/", "whorl enroll --id alice thumb.png index.wsq",
             "whorl enroll --manifest people.csv --dry-run --report refused.csv",
             "whorl enroll --id ann a.png b.png --position right-index,left-index --set name=Ann",
             "whorl enroll --id-field 2.018 cards/", "whorl enroll --id-from folder people/",
             "whorl enroll --id bob --dpi 569 minutiae.csv",
             "whorl enroll --id carol --add --stripe-height 8 swipe.png",
             "whorl enroll --id dan --frames capture/"},
        .flags = {
            {"PATH", &paths_, "Files and folders"},
            GalleryFlag(&gallery_),
            {"--manifest", &manifest_, "Enrol the rows of this CSV file"},
            {"--attributes", &attribute_columns_,
             "Keep these columns of it as attributes, with commas"},
            {"--report", &report_path_, "List its refused rows in this CSV file"},
            SetFlag(&assignments_),
            {"--check-duplicates", &check_duplicates_,
             "Refuse fingers that are there under another id"},
            {"--override", &override_reason_, "Enrol whatever that check finds, for this reason"},
            {"--dry-run", &dry_run_, "Say what would be refused, and store nothing"},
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
            {"--replace-fingers", &replace_fingers_, "Replace only its fingers at these positions"},
            {"--if-revision", &revision_, "Only if the subject has this revision; 0 for none"}}};
    reader_.AddFlags(usage.flags);
    return usage;
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    WHORL_ASSIGN_OR_RETURN(const v1::EnrollRequest pattern, Pattern());
    if (manifest_) {
      return EnrollManifest(
          client,
          {*manifest_, SplitList(attribute_columns_), plan_.id_prefix, report_path_, json()},
          pattern, reader_);
    }
    WHORL_ASSIGN_OR_RETURN(const Pace pace, PaceFor(client, pattern));
    if (generate_id_) plan_.only_id = "";
    if (id_source_ == "stem") plan_.id_source = IdSource::kStem;
    if (id_source_ == "folder") plan_.id_source = IdSource::kFolder;
    if (id_field_) plan_.id_source = IdSource::kContent;
    std::vector<PlannedSubject> subjects;
    if (reader_.is_ordered()) {
      subjects.push_back({plan_.id_prefix + *plan_.only_id, paths_});
    } else {
      subjects = PlanEnrolment(paths_, plan_);
    }

    Tally tally(subjects.size());
    if (dry_run_) tally.MarkDryRun();
    const auto finish = [&](size_t index, const absl::StatusOr<v1::EnrollResult>& result) {
      const PlannedSubject& subject = subjects[index];
      if (!result.ok())
        return tally.Fail(subject.id, subject.paths, AboutFiles(subject, result.status()));
      std::vector<std::string> notices = ShowNotices(result->notices(), subject.paths);
      if (result->has_overridden()) Complain(notices.emplace_back(DescribeOverride(*result)));
      if (subjects.size() == 1 && !json()) ShowEnrolled(result->subject());
      tally.Succeed(result->subject().subject_id(), notices);
    };
    const absl::Status run = EnrollInBatches(
        client, subjects.size(),
        [&](size_t index) { return MakeRequest(pattern, subjects[index]); }, finish, pace);
    return tally.Report("Enrolled", run, json());
  }

  absl::Status CheckFlags() const override {
    WHORL_RETURN_IF_ERROR(reader_.CheckFlags());
    if (paths_.empty() != manifest_.has_value())
      return absl::InvalidArgumentError("name either a PATH or a --manifest");
    if (paths_.size() == 1 && IsManifest(paths_[0])) {
      return About(paths_[0],
                   absl::InvalidArgumentError("it is a manifest; put --manifest before it"));
    }
    if (!manifest_ && (report_path_ || !attribute_columns_.empty())) {
      return absl::InvalidArgumentError("--report and --attributes need --manifest");
    }
    if (add_ + replace_ + replace_fingers_ > 1) {
      return absl::InvalidArgumentError(
          "--add, --replace and --replace-fingers exclude each other");
    }
    if (reader_.is_ordered() && !plan_.only_id && !generate_id_) {
      return absl::InvalidArgumentError(
          "several positions need --id; for many subjects see --manifest");
    }
    if (override_reason_ == "") return absl::InvalidArgumentError("--override needs a reason");
    if (plan_.only_id == "") return absl::InvalidArgumentError("--id is empty");
    if (id_field_ == "") return absl::InvalidArgumentError("--id-field is empty");
    if (plan_.only_id.has_value() + generate_id_ + !id_source_.empty() + id_field_.has_value() +
            manifest_.has_value() >
        1) {
      return absl::InvalidArgumentError(
          "--id, --generate-id, --id-from, --id-field and --manifest exclude each other");
    }
    if ((generate_id_ || id_field_) && !plan_.id_prefix.empty()) {
      return absl::InvalidArgumentError("--generate-id and --id-field exclude --id-prefix");
    }
    return absl::OkStatus();
  }

  // What all requests share.
  absl::StatusOr<v1::EnrollRequest> Pattern() const {
    v1::EnrollRequest request;
    request.set_gallery(gallery_);
    request.set_subject_id_field(id_field_.value_or(""));
    WHORL_ASSIGN_OR_RETURN(*request.mutable_attributes(), ParseAssignments(assignments_));
    if (add_) request.set_mode(v1::ENROLL_MODE_ADD);
    if (replace_) request.set_mode(v1::ENROLL_MODE_REPLACE);
    if (replace_fingers_) request.set_mode(v1::ENROLL_MODE_REPLACE_FINGERS);
    if (revision_) request.set_expected_revision(*revision_);
    request.set_check_duplicates(check_duplicates_);
    request.set_override_reason(override_reason_.value_or(""));
    request.set_dry_run(dry_run_);
    return request;
  }

  absl::StatusOr<v1::EnrollRequest> MakeRequest(v1::EnrollRequest request,
                                                const PlannedSubject& subject) const {
    WHORL_RETURN_IF_ERROR(subject.problem);
    request.set_subject_id(subject.id);
    WHORL_ASSIGN_OR_RETURN(*request.mutable_samples(), reader_.Read(subject.paths));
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
  bool replace_fingers_ = false;
  std::optional<uint64_t> revision_;
  std::string gallery_;
  std::optional<std::string> manifest_;
  std::string attribute_columns_;
  std::optional<std::string> report_path_;
  std::vector<std::string> assignments_;
  bool check_duplicates_ = false;
  std::optional<std::string> override_reason_;
  bool dry_run_ = false;
};

const Registration<EnrollCommand> registration;

}  // namespace
}  // namespace whorl::cli
