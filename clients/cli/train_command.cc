#include <iostream>

#include "clients/cli/command.h"
#include "clients/cli/file_list.h"
#include "clients/cli/files.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"
#include "core/index/codebook.h"
#include "core/sample/sample.h"

namespace whorl::cli {
namespace {

absl::Status ReadPrints(const std::string& path, std::vector<Print>& prints) {
  WHORL_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  absl::StatusOr<SampleContent> content = ReadSample(bytes);
  if (!content.ok()) return About(path, content.status());
  for (SampleFinger& one : content->fingers) prints.push_back(std::move(one.finger.print));
  return absl::OkStatus();
}

class TrainCommand : public Command {
  Usage Describe() override {
    return {
        .name = "train",
        .summary = "Train a codebook for the disk index on your own prints",
        .details =
            "Clusters the prints' minutia disks by k-means, without a server. Files that "
            "cannot be\n"
            "read are listed and left out.",
        .examples = {"whorl train prints/ -o ours.codebook",
                     "whorld --index=disk --codebook=ours.codebook"},
        .flags = {
            {"PATH", &paths_, "Templates or images, and folders of them", /*required=*/true},
            {"-o,--output", &output_, "The codebook to write", /*required=*/true},
            {"--clusters", &options_.clusters, "The size of the codebook"},
            {"--disk-radius", &options_.disk_radius_px, "In pixels, as the server will have it"},
            {"--seed", &options_.seed, "Chooses the first centres"}}};
  }

  absl::StatusOr<Exit> Run() override {
    std::vector<Print> prints;
    for (const ListedFile& file : ListFiles(paths_)) {
      const absl::Status status = file.problem.ok() ? ReadPrints(file.path, prints) : file.problem;
      if (!status.ok()) Complain(std::string(status.message()));
    }
    WHORL_ASSIGN_OR_RETURN(const std::string codebook, TrainCodebook(prints, options_));
    WHORL_RETURN_IF_ERROR(WriteFile(output_, codebook));
    std::cout << "Trained " << Count(options_.clusters, "cluster") << " on "
              << Count(prints.size(), "print") << ".\n";
    return Exit::kSuccess;
  }

  std::vector<std::string> paths_;
  std::string output_;
  TrainingOptions options_;
};

const Registration<TrainCommand> registration;

}  // namespace
}  // namespace whorl::cli
