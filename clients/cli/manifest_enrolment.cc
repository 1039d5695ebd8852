#include "clients/cli/manifest_enrolment.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "clients/cli/bulk.h"
#include "clients/cli/files.h"
#include "clients/input/manifest.h"
#include "clients/input/spreadsheet.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

namespace fs = std::filesystem;

// About 20 million rows.
constexpr size_t kMaxManifestBytes = size_t{1} << 30;

bool HasProblem(const ManifestRow& row) { return !row.problem.ok(); }

absl::StatusOr<Manifest> ReadManifest(const ManifestJob& job) {
  WHORL_ASSIGN_OR_RETURN(const std::string text, ReadFile(job.path, kMaxManifestBytes));
  absl::StatusOr<Manifest> manifest = ParseManifest(text, job.attribute_columns);
  if (!manifest.ok()) return About(job.path, manifest.status());
  return manifest;
}

// Works on different subjects from several threads, and leaves with each row why it was refused.
class ManifestRun {
 public:
  ManifestRun(const ManifestJob& job, const v1::EnrollRequest& pattern, const SampleReader& reader,
              Tally& tally)
      : job_(job),
        folder_(fs::path(job.path).parent_path()),
        pattern_(pattern),
        reader_(reader),
        tally_(tally) {}

  absl::StatusOr<v1::EnrollRequest> MakeRequest(ManifestSubject& subject) const {
    v1::EnrollRequest request = pattern_;
    request.set_subject_id(job_.id_prefix + subject.id);
    for (const auto& [name, value] : subject.attributes)
      (*request.mutable_attributes())[name] = value;
    for (ManifestRow& row : subject.rows) {
      if (HasProblem(row)) continue;
      absl::StatusOr<v1::Sample> sample = reader_.Read(folder_ / row.file, row.position, row.dpi);
      row.problem = sample.status();
      if (sample.ok()) *request.add_samples() = *std::move(sample);
    }
    const auto bad = std::ranges::find_if(subject.rows, HasProblem);
    if (bad != subject.rows.end()) return bad->problem;
    return request;
  }

  void Finish(ManifestSubject& subject, const absl::StatusOr<v1::EnrollResult>& result) const {
    if (!result.ok()) return Refuse(subject, result.status());
    std::vector<std::string> places;
    for (size_t i = 0; !result->notices().empty() && i < subject.rows.size(); ++i)
      places.push_back(Place(subject.rows[i]));
    std::vector<std::string> notices = ShowNotices(result->notices(), places);
    if (result->has_overridden()) Complain(notices.emplace_back(DescribeOverride(*result)));
    tally_.Succeed(result->subject().subject_id(), notices);
  }

 private:
  std::string Place(const ManifestRow& row) const {
    return absl::StrCat(job_.path, ", row ", row.number);
  }

  void Refuse(ManifestSubject& subject, const absl::Status& error) const {
    std::vector<ManifestRow>& rows = subject.rows;
    if (std::ranges::none_of(rows, HasProblem)) {
      const auto [index, cause] = SplitSampleNumber(std::string(error.message()));
      if (index && *index < rows.size()) {
        rows[*index].problem = About(rows[*index].file, Reworded(error, cause));
      } else {
        for (ManifestRow& row : rows) row.problem = WithAdvice(error);
      }
    }
    const ManifestRow& culprit = *std::ranges::find_if(rows, HasProblem);
    std::vector<std::string> files;
    for (ManifestRow& row : rows) {
      files.push_back(row.file);
      row.problem.Update(
          absl::AbortedError(absl::StrCat("row ", culprit.number, " of this subject is refused")));
    }
    tally_.Fail(job_.id_prefix + subject.id, files,
                Reworded(culprit.problem, absl::StrCat(Place(culprit), " (", subject.id,
                                                       "): ", culprit.problem.message())));
  }

  const ManifestJob& job_;
  const fs::path folder_;
  const v1::EnrollRequest& pattern_;
  const SampleReader& reader_;
  Tally& tally_;
};

std::string RefusedRows(const Manifest& manifest) {
  std::map<size_t, std::string> lines;
  for (const ManifestSubject& subject : manifest.subjects) {
    for (const ManifestRow& row : subject.rows) {
      if (!HasProblem(row)) continue;
      lines[row.number] = CsvLine(
          {absl::StrCat(row.number), subject.id, row.file, std::string(row.problem.message())});
    }
  }
  // Without the mark, Excel does not take it for UTF-8.
  std::string report = "\xef\xbb\xbf" + CsvLine({"row", "refused_subject", "file", "reason"});
  for (const auto& [number, line] : lines) report += line;
  return report;
}

}  // namespace

absl::StatusOr<Exit> EnrollManifest(const Client& client, const ManifestJob& job,
                                    const v1::EnrollRequest& pattern, const SampleReader& reader) {
  WHORL_ASSIGN_OR_RETURN(Manifest manifest, ReadManifest(job));
  WHORL_ASSIGN_OR_RETURN(const Pace pace, PaceFor(client, pattern));
  if (job.report_path) {
    std::error_code is_new;
    if (fs::equivalent(job.path, *job.report_path, is_new)) {
      return absl::InvalidArgumentError("--report would overwrite the manifest");
    }
    // Better to fail now than after hours.
    WHORL_RETURN_IF_ERROR(WriteFile(*job.report_path, ""));
  }
  if (!manifest.ignored_columns.empty()) {
    Complain(absl::StrCat(job.path, ": ignoring the columns ",
                          absl::StrJoin(manifest.ignored_columns, ", "), " (see --attributes)"));
  }

  std::vector<ManifestSubject>& subjects = manifest.subjects;
  Tally tally(subjects.size());
  if (pattern.dry_run()) tally.MarkDryRun();
  const ManifestRun run(job, pattern, reader, tally);
  absl::Status outcome = EnrollInBatches(
      client, subjects.size(), [&](size_t index) { return run.MakeRequest(subjects[index]); },
      [&](size_t index, const absl::StatusOr<v1::EnrollResult>& result) {
        run.Finish(subjects[index], result);
      },
      pace);
  if (job.report_path) outcome.Update(WriteFile(*job.report_path, RefusedRows(manifest)));
  return tally.Report("Enrolled", outcome, job.json);
}

bool IsManifest(const std::string& path) {
  if (!absl::EndsWithIgnoreCase(path, ".csv") || !fs::is_regular_file(path)) return false;
  std::string start(4096, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return ParseManifest(start.substr(0, start.rfind('\n'))).ok();
}

}  // namespace whorl::cli
