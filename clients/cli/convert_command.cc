#include <algorithm>
#include <array>
#include <iostream>

#include "clients/cli/command.h"
#include "clients/cli/files.h"
#include "clients/cli/local_sample.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"
#include "core/formats/minutiae_record.h"

namespace whorl::cli {
namespace {

// In the order of MinutiaeStandard.
constexpr std::array<const char*, 4> kStandards = {"iso-2005", "iso-2011", "ansi-2004",
                                                   "ansi-2009"};

class ConvertCommand : public Command {
  Usage Describe() override {
    std::vector<Flag> flags = {
        {.names = "input",
         .target = &input_,
         .help = "A template, an image or a transaction",
         .required = true},
        {.names = "output", .target = &output_, .help = "The template to write", .required = true},
        {.names = "--to",
         .target = &standard_,
         .help = "Which edition of ISO/IEC 19794-2 or ANSI INCITS 378",
         .choices = {kStandards.begin(), kStandards.end()}}};
    reader_.AddFlags(flags);
    return {.name = "convert",
            .summary = "Write an ISO or ANSI template from any file that Whorl reads",
            .details =
                "Needs no server. The template is at 500 dpi, with a view for each usable finger.",
            .examples = {"whorl convert alice.wsq alice.iso --position right-index",
                         "whorl convert card.eft card.ansi --to ansi-2004"},
            .flags = std::move(flags)};
  }

  absl::StatusOr<Exit> Run() override {
    WHORL_RETURN_IF_ERROR(CheckIsNotInput(output_, input_));
    WHORL_ASSIGN_OR_RETURN(const SampleContent content,
                           ReadLocally(reader_, input_, /*keep_images=*/false));
    for (const std::string& notice : content.notices) Complain(input_ + ": " + notice);
    const auto standard = static_cast<MinutiaeStandard>(std::ranges::find(kStandards, standard_) -
                                                        kStandards.begin());
    const absl::StatusOr<std::string> record = WriteTemplate(content.fingers, standard);
    if (!record.ok()) return About(input_, record.status());
    WHORL_RETURN_IF_ERROR(WriteFile(output_, *record));
    std::cerr << "Wrote " << Count(content.fingers.size(), "finger") << " to " << Printable(output_)
              << " as " << Name(standard) << ".\n";
    return Exit::kSuccess;
  }

  SampleReader reader_;
  std::string input_, output_;
  std::string standard_ = kStandards.front();
};

const Registration<ConvertCommand> registration;

}  // namespace
}  // namespace whorl::cli
