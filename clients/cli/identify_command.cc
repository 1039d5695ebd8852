#include <algorithm>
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

void PrintCandidates(const v1::IdentifyRequest& request, const v1::IdentifyResponse& response) {
  Table table;
  const auto add = [&](std::vector<std::string> cells, const std::string& gallery,
                       const std::string& attributes) {
    if (request.galleries_size() > 1) cells.insert(cells.begin() + 1, gallery);
    if (request.include_attributes()) cells.push_back(attributes);
    table.AddRow(cells);
  };
  add({"RANK", "SUBJECT", "SCORE", "MATCH"}, "GALLERY", "ATTRIBUTES");
  int rank = 0;
  for (const v1::Candidate& candidate : response.candidates()) {
    add({absl::StrCat(++rank), candidate.subject_id(), absl::StrFormat("%5.1f", candidate.score()),
         candidate.is_match() ? "yes" : "no"},
        candidate.gallery(), DescribeAttributes(candidate.attributes()));
  }
  if (rank > 0) table.Print();
  for (const v1::Candidate& candidate : response.candidates()) {
    if (!candidate.has_explanation()) continue;
    std::cout << '\n' << Printable(candidate.subject_id()) << ":\n";
    PrintExplanation(candidate.explanation());
  }
}

class IdentifyCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    Usage usage = {
        .name = "identify",
        .summary = "Search galleries for the person whose fingers these are",
        .details =
            "A score of 40 means that one stranger in 10,000 would do as well, and every 10 more\n"
            "is ten times rarer. A match also allows for the size of the gallery.\n"
            "Exit status: 0 if a candidate is a match, 1 if none is, and 2 for an error or\n"
            "if a partial or stale search finds none.",
        .examples = {"whorl identify probe.png",
                     "whorl identify a.wsq b.wsq --position right-thumb,right-index -n 3",
                     "whorl identify card.eft -g staff,watch --explain",
                     "whorl identify --subject alice", "whorl identify swipe.png --stripe-height 8",
                     "whorl identify probe.ist --json | jq '.candidates[] | select(.is_match)'"},
        .flags = {
            {"FILE", &paths_, "Fingers of one person"},
            GalleryFlag(&galleries_, "The galleries to search, with commas"),
            {"--subject", &subject_id_, "Search with this subject's fingers instead of files"},
            {"--subject-gallery", &subject_gallery_,
             "Where it is, if not in the first of --gallery"},
            {"--across-positions", &across_positions_,
             "Compare unlike positions too, for swapped hands"},
            {"--explain", &explain_, "Show what each finger adds to the best ten scores"},
            {"--attributes", &attributes_, "Show the candidates' attributes"},
            {.names = "-n,--max-candidates",
             .target = &max_candidates_,
             .help = "List at most so many",
             .range = {{1, 1000}}},
            {"--false-alarm-rate", &false_alarm_rate_,
             "The share of searches for strangers that may match (0.001)"},
            {"--max-rotation", &max_rotation_degrees_,
             "Degrees that the finger may be turned (180; sweeps 35)"},
            {"--effort", &effort_, "More finds poorer mates and takes longer (1)"},
            {"--exhaustive", &exhaustive_, "Skip the index and compare with every finger"},
            {"--allow-partial", &allow_partial_,
             "In a cluster, do without the shards that are down"},
            {"--allow-stale", &allow_stale_,
             "In a cluster, do without the latest changes if need be"}}};
    reader_.AddFlags(usage.flags);
    return usage;
  }

  absl::Status CheckFlags() const override {
    if (paths_.empty() != subject_id_.empty()) return reader_.CheckFlags();
    return absl::InvalidArgumentError("name either a FILE or a --subject");
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    v1::IdentifyRequest request;
    for (const std::string& gallery : SplitList(galleries_)) request.add_galleries(gallery);
    request.set_subject_id(subject_id_);
    request.set_subject_gallery(subject_gallery_);
    request.set_across_positions(across_positions_);
    request.set_explain(explain_);
    request.set_include_attributes(attributes_);
    WHORL_ASSIGN_OR_RETURN(*request.mutable_samples(), reader_.Read(paths_));
    request.set_max_candidates(max_candidates_);
    request.set_exhaustive(exhaustive_);
    request.set_allow_partial(allow_partial_);
    request.set_allow_stale(allow_stale_);
    if (false_alarm_rate_) request.set_false_alarm_rate(*false_alarm_rate_);
    if (max_rotation_degrees_) request.set_max_rotation_degrees(*max_rotation_degrees_);
    if (effort_) request.set_effort(*effort_);
    const absl::StatusOr<v1::IdentifyResponse> response = client.Identify(request);
    if (!response.ok()) return NameFiles(response.status(), paths_);
    ShowNotices(response->notices(), paths_);

    const bool found = std::ranges::any_of(response->candidates(), &v1::Candidate::is_match);
    if (json()) {
      std::cout << ToJson(*response) << '\n';
    } else {
      ShowFingers(response->fingers(), paths_);
      PrintCandidates(request, *response);
    }
    if (found) return Exit::kSuccess;
    if (!response->missing_shards().empty() || response->is_stale()) {
      return absl::UnavailableError(
          "nobody matched in what could be searched, which was not everyone");
    }
    if (!json()) std::cout << "No match.\n";
    return Exit::kNoMatch;
  }

  std::vector<std::string> paths_;
  SampleReader reader_;
  int max_candidates_ = 10;
  std::optional<double> false_alarm_rate_;
  std::optional<double> max_rotation_degrees_;
  std::optional<double> effort_;
  bool exhaustive_ = false;
  bool allow_partial_ = false;
  bool allow_stale_ = false;
  std::string galleries_;
  std::string subject_id_;
  std::string subject_gallery_;
  bool across_positions_ = false;
  bool explain_ = false;
  bool attributes_ = false;
};

const Registration<IdentifyCommand> registration;

}  // namespace
}  // namespace whorl::cli
