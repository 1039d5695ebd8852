#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "clients/cli/explanation.h"
#include "clients/cli/record_flags.h"
#include "clients/cli/remote_command.h"
#include "clients/cli/samples.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

void PrintAlignment(const v1::SweepVerifyResponse& response) {
  Table table;
  table.AddRow({"PROBE STRIPE", "REFERENCE STRIPE", "SHIFT", "ANGLE"});
  for (const v1::AlignmentStep& step : response.path()) {
    table.AddRow({absl::StrCat(step.probe_stripe()), absl::StrCat(step.reference_stripe()),
                  absl::StrFormat("%5.1f", step.shift()),
                  absl::StrFormat("%5.1f", step.angle_degrees())});
  }
  table.Print();
}

class VerifyCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    Usage usage = {
        .name = "verify",
        .summary = "Check that prints, or a sweep, are of one subject",
        .details = "Exit status: 0 for a match, 1 for no match, 2 for an error.",
        .examples = {"whorl verify alice probe.ist && echo welcome",
                     "whorl verify alice swipe.png --stripe-height 8",
                     "whorl verify alice frames/ --alignment"},
        .flags = {{"SUBJECT", &subject_id_, "Who the person claims to be", /*required=*/true},
                  {"FILE", &paths_, "Prints of that person, or one sweep", /*required=*/true},
                  GalleryFlag(&gallery_),
                  {"--across-positions", &across_positions_,
                   "Compare unlike positions too, for swapped hands"},
                  {"--explain", &explain_, "Show what each finger adds to the score"},
                  {"--false-match-rate", &false_match_rate_,
                   "The share of false claims that may match (0.0001)"},
                  {"--max-rotation", &max_rotation_degrees_,
                   "Degrees that the finger may be turned (180; sweeps 35)"},
                  {"--alignment", &alignment_, "Show which stripes of two sweeps go together"}}};
    reader_.AddFlags(usage.flags);
    return usage;
  }

  absl::Status CheckFlags() const override { return reader_.CheckFlags(); }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    WHORL_ASSIGN_OR_RETURN(Samples samples, reader_.Read(paths_));
    const bool has_sweep = std::ranges::any_of(samples, &v1::Sample::has_sweep);
    if (alignment_ && (!has_sweep || explain_)) {
      return absl::InvalidArgumentError("--alignment is for sweeps, and excludes --explain");
    }
    if (!has_sweep || explain_) {
      auto request = NewRequest<v1::VerifyRequest>();
      *request.mutable_samples() = std::move(samples);
      request.set_across_positions(across_positions_);
      request.set_explain(explain_);
      const absl::StatusOr<v1::VerifyResponse> response = client.Verify(request);
      if (response.ok()) ShowNotices(response->notices(), paths_);
      if (response.ok() && !json()) {
        ShowFingers(response->fingers(), paths_);
        if (response->has_explanation()) PrintExplanation(response->explanation());
      }
      return Report(response);
    }

    if (samples.size() > 1) return absl::InvalidArgumentError("a sweep is verified on its own");
    auto request = NewRequest<v1::SweepVerifyRequest>();
    *request.mutable_sweep() = samples[0].sweep();
    request.set_position(samples[0].position());
    request.set_include_path(alignment_);
    const absl::StatusOr<v1::SweepVerifyResponse> response = client.SweepVerify(request);
    if (response.ok() && !json()) {
      Fingers swept;
      *swept.Add() = response->finger();
      ShowFingers(swept, paths_);
      if (!response->path().empty()) PrintAlignment(*response);
    }
    return Report(response);
  }

  template <typename Request>
  Request NewRequest() const {
    Request request;
    request.set_subject_id(subject_id_);
    request.set_gallery(gallery_);
    if (false_match_rate_) request.set_false_match_rate(*false_match_rate_);
    if (max_rotation_degrees_) request.set_max_rotation_degrees(*max_rotation_degrees_);
    return request;
  }

  template <typename Response>
  absl::StatusOr<Exit> Report(const absl::StatusOr<Response>& response) const {
    if (!response.ok()) return NameFiles(response.status(), paths_);
    if (json()) {
      std::cout << ToJson(*response) << '\n';
    } else {
      std::cout << (response->is_match() ? "Match" : "No match") << " with "
                << Printable(subject_id_);
      if (!response->score_withheld()) {
        std::cout << absl::StrFormat(", score %.1f", response->score());
      }
      std::cout << ".\n";
    }
    return response->is_match() ? Exit::kSuccess : Exit::kNoMatch;
  }

  std::string subject_id_;
  std::vector<std::string> paths_;
  SampleReader reader_;
  std::optional<double> false_match_rate_;
  std::optional<double> max_rotation_degrees_;
  bool alignment_ = false;
  std::string gallery_;
  bool across_positions_ = false;
  bool explain_ = false;
};

const Registration<VerifyCommand> registration;

}  // namespace
}  // namespace whorl::cli
