#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "clients/cli/explanation.h"
#include "clients/cli/remote_command.h"
#include "clients/cli/samples.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

class CompareCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    Usage usage = {
        .name = "compare",
        .summary = "Check that two files are of one person, and enrol neither",
        .details = "Exit status: 0 for a match, 1 for no match, 2 for an error.",
        .examples = {"whorl compare live.png passport.ist",
                     "whorl compare new.eft old.eft --explain"},
        .flags = {{"PROBE", &probe_, "A print, a card or a sweep", /*required=*/true},
                  {"REFERENCE", &reference_, "What to compare it with", /*required=*/true},
                  {"--false-match-rate", &false_match_rate_,
                   "The share of strangers that may match (0.0001)"},
                  {"--max-rotation", &max_rotation_degrees_,
                   "Degrees that the finger may be turned (180; sweeps 35)"},
                  {"--across-positions", &across_positions_, "Compare unlike positions too"},
                  {"--explain", &explain_, "Show what each finger adds to the score"}}};
    reader_.AddFlags(usage.flags);
    return usage;
  }

  absl::Status CheckFlags() const override { return reader_.CheckFlags(); }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    WHORL_ASSIGN_OR_RETURN(const Samples samples, reader_.Read({probe_, reference_}));
    v1::CompareRequest request;
    *request.add_probe() = samples[0];
    *request.add_reference() = samples[1];
    if (false_match_rate_) request.set_false_match_rate(*false_match_rate_);
    if (max_rotation_degrees_) request.set_max_rotation_degrees(*max_rotation_degrees_);
    request.set_across_positions(across_positions_);
    request.set_explain(explain_);
    const absl::StatusOr<v1::CompareResponse> response = client.Compare(request);
    if (!response.ok())
      return absl::Status(response.status().code(), WithPath(response.status().message()));
    for (const std::string& notice : response->notices()) Complain(WithPath(notice));

    if (json()) {
      std::cout << ToJson(*response) << '\n';
    } else {
      ShowFingers(response->probe_fingers(), {probe_});
      ShowFingers(response->reference_fingers(), {reference_});
      if (response->has_explanation()) PrintExplanation(response->explanation());
      std::cout << (response->is_match() ? "Match" : "No match")
                << (response->score_withheld() ? ""
                                               : absl::StrFormat(", score %.1f", response->score()))
                << ".\n";
    }
    return response->is_match() ? Exit::kSuccess : Exit::kNoMatch;
  }

  std::string WithPath(absl::string_view message) const {
    if (absl::ConsumePrefix(&message, "probe sample 1")) return probe_ + std::string(message);
    if (absl::ConsumePrefix(&message, "reference sample 1"))
      return reference_ + std::string(message);
    return std::string(message);
  }

  std::string probe_;
  std::string reference_;
  SampleReader reader_;
  std::optional<double> false_match_rate_;
  std::optional<double> max_rotation_degrees_;
  bool across_positions_ = false;
  bool explain_ = false;
};

const Registration<CompareCommand> registration;

}  // namespace
}  // namespace whorl::cli
