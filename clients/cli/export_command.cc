#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "clients/cli/bulk.h"
#include "clients/cli/files.h"
#include "clients/cli/record_flags.h"
#include "clients/cli/remote_command.h"
#include "clients/input/export_file.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

class ExportCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {.name = "export",
            .summary = "Write the galleries and their subjects, with samples, as JSON lines",
            .details =
                "The file is not encrypted, so only its owner may read it. The server goes on "
                "serving:\n"
                "a subject that changes meanwhile is written as it was before or after.",
            .examples = {"whorl export gallery.jsonl",
                         "whorl export - | gpg --symmetric > gallery.gpg"},
            .flags = {{"FILE", &path_, "A new file, or - for standard output", /*required=*/true},
                      {"-g,--gallery", &galleries_, "Only these galleries, with commas"}}};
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
    WHORL_ASSIGN_OR_RETURN(const std::vector<v1::Gallery> galleries, Chosen(client));
    size_t total = 0;
    for (const v1::Gallery& gallery : galleries) total += gallery.subject_count();
    ProgressBar progress(total);
    size_t count = 0;
    const auto write_page = [&](const v1::ExportSubjectsResponse& page) {
      std::string lines;
      for (const v1::Subject& subject : page.subjects())
        absl::StrAppend(&lines, ToJson(subject), "\n");
      count += page.subjects_size();
      progress.Advance(page.subjects_size());
      return write(lines);
    };
    WHORL_RETURN_IF_ERROR(write(std::string(kExportHeader) + '\n'));
    for (const v1::Gallery& gallery : galleries) {
      v1::CreateGalleryRequest creation;
      creation.set_gallery(gallery.name());
      *creation.mutable_settings() = gallery.settings();
      WHORL_RETURN_IF_ERROR(write(ToJson(creation) + '\n'));
      v1::ExportSubjectsRequest request;
      request.set_gallery(gallery.name());
      WHORL_RETURN_IF_ERROR(client.ExportSubjects(request, write_page));
    }
    WHORL_RETURN_IF_ERROR(write(ExportTrailer(count) + '\n'));
    return count;
  }

  absl::StatusOr<std::vector<v1::Gallery>> Chosen(const Client& client) const {
    WHORL_ASSIGN_OR_RETURN(const v1::ListGalleriesResponse listed, client.ListGalleries());
    std::vector<v1::Gallery> galleries(listed.galleries().begin(), listed.galleries().end());
    const std::vector<std::string> names = SplitList(galleries_);
    if (names.empty()) {
      if (!listed.is_partial()) return galleries;
      return absl::PermissionDeniedError(
          "you have no role in some galleries; name the others with --gallery");
    }
    for (const std::string& name : names) {
      if (std::ranges::contains(galleries, name, &v1::Gallery::name)) continue;
      return absl::NotFoundError("there is no gallery \"" + name + "\" in which you have a role");
    }
    std::erase_if(galleries, [&](const v1::Gallery& one) {
      return !std::ranges::contains(names, one.name());
    });
    return galleries;
  }

  std::string path_;
  std::string galleries_;
};

// A gallery that is there already becomes as strict as the exported one, and never laxer.
absl::Status ImportGallery(const Client& client, const v1::CreateGalleryRequest& exported) {
  absl::Status created = client.CreateGallery(exported).status();
  if (!absl::IsAlreadyExists(created)) return created;
  WHORL_ASSIGN_OR_RETURN(const v1::ListGalleriesResponse listed, client.ListGalleries());
  const auto present =
      std::ranges::find(listed.galleries(), exported.gallery(), &v1::Gallery::name);
  if (present == listed.galleries().end()) return created;
  v1::UpdateGalleryRequest request;
  request.set_gallery(exported.gallery());
  v1::GallerySettings& stricter = *request.mutable_settings() = exported.settings();
  if (!stricter.require_duplicate_check()) stricter.clear_require_duplicate_check();
  if (stricter.false_alarm_rate() >= present->settings().false_alarm_rate())
    stricter.clear_false_alarm_rate();
  return client.UpdateGallery(request).status();
}

class ImportCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {
        .name = "import",
        .summary = "Store the galleries and subjects of an export as they were",
        .details =
            "A subject that is there already stays as it is, and is listed if its samples differ.\n"
            "So it is safe to run the same command again, as after an interruption.",
        .examples = {"whorl import gallery.jsonl", "gpg --decrypt gallery.gpg | whorl import -"},
        .flags = {{"FILE", &path_, "An export, or - for standard input", /*required=*/true},
                  {"--into", &into_, "Put all subjects into this gallery instead of their own"}}};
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
      for (const v1::CreateGalleryRequest& gallery : reader->TakeGalleries()) {
        if (into_.empty()) run.Update(ImportGallery(client, gallery));
      }
      if (batch.subjects().empty() || !run.ok()) break;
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
      if (!into_.empty()) (*subject)->set_gallery(into_);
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
  std::string into_;
};

const Registration<ExportCommand> export_registration;
const Registration<ImportCommand> import_registration;

}  // namespace
}  // namespace whorl::cli
