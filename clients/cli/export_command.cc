#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "clients/cli/bulk.h"
#include "clients/cli/files.h"
#include "clients/cli/remote_command.h"
#include "clients/input/export_file.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

class ExportCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {.name = "export",
            .summary = "Write every subject, with its samples, as JSON lines",
            .details =
                "The file is not encrypted, so only its owner may read it. The server goes on "
                "serving:\n"
                "a subject that changes meanwhile is written as it was before or after.",
            .examples = {"whorl export gallery.jsonl",
                         "whorl export - | gpg --symmetric > gallery.gpg"},
            .flags = {{"FILE", &path_, "A new file, or - for standard output", /*required=*/true}}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    if (path_ == "-") {
      WHORL_RETURN_IF_ERROR(Write(client, stdout).status());
      return Exit::kSuccess;
    }
    const int descriptor = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0) return SystemError(path_);
    FILE* file = fdopen(descriptor, "w");
    const absl::Cleanup closer = [file] { std::fclose(file); };
    absl::Cleanup remover = [this] { unlink(path_.c_str()); };
    WHORL_ASSIGN_OR_RETURN(const size_t count, Write(client, file));
    if (fsync(descriptor) != 0) return SystemError(path_);
    std::move(remover).Cancel();
    std::cout << (json() ? ExportTrailer(count) : "Exported " + Count(count, "subject") + ".")
              << '\n';
    return Exit::kSuccess;
  }

  // Returns the number of subjects.
  absl::StatusOr<size_t> Write(const Client& client, FILE* file) const {
    const auto write = [&](const std::string& lines) {
      const bool written = std::fputs(lines.c_str(), file) >= 0 && std::fflush(file) == 0;
      return written ? absl::OkStatus() : SystemError(path_);
    };
    WHORL_ASSIGN_OR_RETURN(const v1::GetStatsResponse stats, client.GetStats());
    ProgressBar progress(stats.subject_count());
    size_t count = 0;
    WHORL_RETURN_IF_ERROR(write(std::string(kExportHeader) + '\n'));
    WHORL_RETURN_IF_ERROR(client.ExportSubjects({}, [&](const v1::ExportSubjectsResponse& page) {
      std::string lines;
      for (const v1::Subject& subject : page.subjects())
        absl::StrAppend(&lines, ToJson(subject), "\n");
      count += page.subjects_size();
      progress.Advance(page.subjects_size());
      return write(lines);
    }));
    WHORL_RETURN_IF_ERROR(write(ExportTrailer(count) + '\n'));
    return count;
  }

  std::string path_;
};

class ImportCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {
        .name = "import",
        .summary = "Store the subjects of an export, with their revisions and times",
        .details =
            "A subject that is there already stays as it is, and is listed if its samples differ.\n"
            "So it is safe to run the same command again, as after an interruption.",
        .examples = {"whorl import gallery.jsonl", "gpg --decrypt gallery.gpg | whorl import -"},
        .flags = {{"FILE", &path_, "An export, or - for standard input", /*required=*/true}}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    std::ifstream input(path_ == "-" ? "/dev/stdin" : path_, std::ios::binary);
    if (!input) return SystemError(path_);
    absl::StatusOr<ExportReader> reader = ExportReader::Open(input);
    if (!reader.ok()) return About(path_, reader.status());

    Tally tally(0);
    absl::Status run;
    while (run.ok()) {
      const v1::ImportSubjectsRequest batch = ReadBatch(*reader, tally);
      if (batch.subjects().empty()) break;
      run = Send(client, batch, tally);
    }
    return tally.Report("Imported", run, json());
  }

  v1::ImportSubjectsRequest ReadBatch(ExportReader& reader, Tally& tally) const {
    v1::ImportSubjectsRequest batch;
    for (size_t count = 0, bytes = 0; count < kBatchSubjects && bytes < kBatchBytes;) {
      absl::StatusOr<std::optional<v1::Subject>> subject = reader.Next();
      if (!subject.ok()) {
        tally.Fail("", {path_}, About(path_, subject.status()));
        continue;
      }
      if (!*subject) break;
      ++count;
      bytes += (*subject)->ByteSizeLong();
      *batch.add_subjects() = **std::move(subject);
    }
    return batch;
  }

  absl::Status Send(const Client& client, const v1::ImportSubjectsRequest& batch,
                    Tally& tally) const {
    WHORL_ASSIGN_OR_RETURN(const v1::ImportSubjectsResponse response, client.ImportSubjects(batch));
    for (int i = 0; i < batch.subjects_size(); ++i) {
      const std::string& id = batch.subjects(i).subject_id();
      if (const absl::Status status = StatusOf(response.results().at(i)); status.ok()) {
        tally.Succeed(id);
      } else {
        tally.Fail(id, {path_}, About(id, status));
      }
    }
    return absl::OkStatus();
  }

  std::string path_;
};

const Registration<ExportCommand> export_registration;
const Registration<ImportCommand> import_registration;

}  // namespace
}  // namespace whorl::cli
