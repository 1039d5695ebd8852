#include <fcntl.h>
#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "clients/cli/files.h"
#include "clients/cli/record_flags.h"
#include "clients/cli/remote_command.h"
#include "clients/cli/terminal.h"
#include "clients/input/spreadsheet.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

using Page = v1::FindDuplicatesResponse;

// What a run has done so far, as JSON lines: its request, and then each page but the last.
class Checkpoint {
 public:
  explicit Checkpoint(std::string path) : path_(std::move(path)) {}

  // Returns the pages of an earlier run, or starts the file.
  absl::StatusOr<std::vector<Page>> Open(const v1::FindDuplicatesRequest& request) {
    std::vector<Page> pages;
    std::ifstream input(path_);
    std::string line;
    if (!std::getline(input, line)) {
      WHORL_RETURN_IF_ERROR(Append(request));
      return pages;
    }
    if (line != ToJson(request) || input.eof()) {
      return About(
          path_, absl::InvalidArgumentError(
                     "it is no checkpoint of this gallery with these options; name another file"));
    }
    size_ = line.size() + 1;
    // A line that was cut short is written over.
    for (Page page; std::getline(input, line) && !input.eof(); page.Clear()) {
      if (!google::protobuf::util::JsonStringToMessage(line, &page).ok()) break;
      pages.push_back(page);
      size_ += line.size() + 1;
    }
    return pages;
  }

  absl::Status Append(const google::protobuf::Message& message) {
    const int file = open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file < 0) return SystemError(path_);
    const absl::Cleanup closer = [file] { close(file); };
    const std::string line = ToJson(message) + '\n';
    if (ftruncate(file, static_cast<off_t>(size_)) != 0 ||
        write(file, line.data(), line.size()) != std::ssize(line)) {
      return SystemError(path_);
    }
    size_ += line.size();
    return absl::OkStatus();
  }

  absl::Status Remove() const {
    return unlink(path_.c_str()) == 0 ? absl::OkStatus() : SystemError(path_);
  }

 private:
  const std::string path_;
  size_t size_ = 0;
};

class DuplicatesCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {
        .name = "duplicates",
        .summary = "List the people who seem to be in a gallery twice",
        .details =
            "Each subject is searched for among the earlier ones, and pairs are printed as they\n"
            "are found. Pairs that `whorl subjects different` has marked are passed over. With\n"
            "--checkpoint, the same command goes on where an interrupted one stopped, and prints\n"
            "the whole list. With --json, each line is one pair.",
        .examples = {"whorl duplicates",
                     "whorl duplicates -g voters --checkpoint voters.run --csv > pairs.csv"},
        .flags = {
            GalleryFlag(&gallery_),
            {"--checkpoint", &checkpoint_path_, "Keep the progress in this file until the end"},
            {"--false-alarm-rate", &false_alarm_rate_,
             "The share of subjects that may match a stranger (the gallery's)"},
            {"--across-positions", &across_positions_,
             "Find swapped hands too, which takes longer"},
            {"--csv", &csv_, "Print CSV, for a spreadsheet"}}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    if (csv_ && json()) return absl::InvalidArgumentError("--csv excludes --json");
    v1::FindDuplicatesRequest request;
    request.set_gallery(gallery_);
    request.set_across_positions(across_positions_);
    if (false_alarm_rate_) request.set_false_alarm_rate(*false_alarm_rate_);

    std::optional<Checkpoint> checkpoint;
    std::vector<Page> earlier;
    if (checkpoint_path_) {
      WHORL_ASSIGN_OR_RETURN(earlier, checkpoint.emplace(*checkpoint_path_).Open(request));
    }
    if (csv_) std::cout << CsvLine({"subject", "earlier_subject", "score"});
    for (const Page& page : earlier) {
      Print(page);
      request.set_page_token(page.next_page_token());
    }
    if (examined_ > 0) std::cerr << "Resuming after " << Count(examined_, "subject") << ".\n";

    std::optional<ProgressBar> progress;
    WHORL_RETURN_IF_ERROR(client.FindDuplicates(request, [&](const Page& page) {
      if (progress) progress->Erase();
      Print(page);
      if (progress) {
        progress->Advance(page.examined_count());
      } else {
        progress.emplace(page.subject_count() - std::min(examined_, page.subject_count()));
      }
      const bool is_last = page.next_page_token().empty();
      return checkpoint && !is_last ? checkpoint->Append(page) : absl::OkStatus();
    }));
    progress.reset();
    // The checkpoint is all that is left of the list if that could not be written.
    if (checkpoint && std::cout) WHORL_RETURN_IF_ERROR(checkpoint->Remove());
    std::cerr << "Examined " << Count(examined_, "subject") << " and found "
              << Count(pairs_, "likely pair") << ".\n";
    return Exit::kSuccess;
  }

  void Print(const Page& page) {
    examined_ += page.examined_count();
    for (const v1::DuplicatePair& pair : page.pairs()) {
      const Cells cells = {pair.subject_id(), pair.earlier_subject_id(),
                           absl::StrFormat("%.1f", pair.score())};
      if (json()) {
        std::cout << ToJson(pair) << '\n';
      } else if (csv_) {
        std::cout << CsvLine(cells);
      } else {
        if (pairs_ == 0) table_.AddRow({"SUBJECT", "EARLIER SUBJECT", "SCORE"});
        table_.AddRow(cells);
      }
      ++pairs_;
    }
    table_.Print();
    std::cout.flush();
  }

  std::string gallery_;
  std::optional<std::string> checkpoint_path_;
  std::optional<double> false_alarm_rate_;
  bool across_positions_ = false;
  bool csv_ = false;

  Table table_;
  uint64_t examined_ = 0;
  size_t pairs_ = 0;
};

const Registration<DuplicatesCommand> registration;

}  // namespace
}  // namespace whorl::cli
