#include <google/protobuf/util/delimited_message_util.h>

#include <filesystem>
#include <iostream>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "clients/cli/files.h"
#include "clients/cli/load_data.h"
#include "clients/cli/remote_command.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

class SynthGhzCommand : public Command {
  Usage Describe() override {
    constexpr std::pair<double, double> kCount = {1, 1e6};
    constexpr std::pair<double, double> kPeople = {1, 1e12};
    return {
        .name = "synth ghz",
        .summary = "Write requests for the load tester ghz",
        .details =
            "Writes enroll.json, identify.json and sweep-verify.json for ghz's --data-file, and "
            "the\n"
            "last two also as .bin for its --binary-file. Every other probe is of a person that\n"
            "`whorl bench fill` enrols. Each Enroll gets a new id from ghz.",
        .examples = {"whorl synth ghz ghz-data --subjects 100000"},
        .flags = {{"DIR", &folder_, "Where to write", /*required=*/true},
                  {.names = "--enrolments",
                   .target = &enrolments_,
                   .help = "Distinct fingers to enrol",
                   .range = kCount},
                  {.names = "--probes",
                   .target = &probes_,
                   .help = "Distinct prints to identify",
                   .range = kCount},
                  {.names = "--sweep-probes",
                   .target = &sweep_probes_,
                   .help = "Distinct sweeps to verify",
                   .range = kCount},
                  {.names = "--subjects",
                   .target = &gallery_.subjects,
                   .help = "People with a print that were filled in",
                   .range = kPeople},
                  {.names = "--sweeps",
                   .target = &gallery_.sweeps,
                   .help = "People with a sweep that were filled in",
                   .range = kPeople},
                  {"--rolled", &gallery_.rolled, "Their prints are rolled"}}};
  }

  absl::StatusOr<Exit> Run() override {
    WHORL_RETURN_IF_ERROR(CreateFolder(folder_));
    // ghz fills in templates in JSON only.
    WHORL_RETURN_IF_ERROR(Write("enroll", enrolments_, /*binary_too=*/false,
                                [&](int i) { return gallery_.EnrollNewcomer(i, "{{.UUID}}"); }));
    WHORL_RETURN_IF_ERROR(Write("identify", probes_, /*binary_too=*/true,
                                [&](int i) { return gallery_.Identify(i); }));
    WHORL_RETURN_IF_ERROR(Write("sweep-verify", sweep_probes_, /*binary_too=*/true,
                                [&](int i) { return gallery_.SweepVerify(i); }));
    std::cout << "Wrote requests for ghz to " << Printable(folder_) << ".\n";
    return Exit::kSuccess;
  }

  // ghz cycles through a JSON array, which it knows by a bracket in the very first byte, or through
  // messages that each follow their length.
  absl::Status Write(const std::string& name, int count, bool binary_too, const auto& make) const {
    std::string json;
    std::ostringstream binary;
    for (int i = 0; i < count; ++i) {
      const auto request = make(i);
      absl::StrAppend(&json, i == 0 ? "[\n" : ",\n", ToJson(request));
      google::protobuf::util::SerializeDelimitedToOstream(request, &binary);
    }
    const std::filesystem::path folder = folder_;
    WHORL_RETURN_IF_ERROR(WriteFile(folder / (name + ".json"), json + "\n]\n"));
    return binary_too ? WriteFile(folder / (name + ".bin"), binary.view()) : absl::OkStatus();
  }

  std::string folder_;
  int enrolments_ = 10'000;
  int probes_ = 2000;
  int sweep_probes_ = 20;
  LoadGallery gallery_;
};

const Registration<SynthGhzCommand> registration;

}  // namespace
}  // namespace whorl::cli
