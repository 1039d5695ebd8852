#include <iostream>

#include "clients/cli/command.h"
#include "clients/cli/files.h"
#include "clients/cli/synth_batch.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"
#include "core/image/sweep_file.h"

namespace whorl::cli {
namespace {

class SynthSweepsCommand : public Command {
  Usage Describe() override {
    std::vector<Flag> flags = batch_.Flags();
    flags.insert(flags.end(),
                 {{"--from", &images_, "Cut these images instead of synthetic fingers"},
                  {"--speed", &swipe_.speed_cm_per_s, "Centimetres a second"},
                  {"--rotation", &swipe_.rotation_degrees, "Degrees added, counter-clockwise"}});
    AddSensorFlags(swipe_, flags);
    return {.name = "synth sweeps",
            .summary = "Write the stripes that a sweep sensor would give",
            .details =
                "Each file is a PNG of stacked stripes, named FINGER_IMPRESSION-WIDTHxHEIGHT or\n"
                "after the image that it was cut from. On the default sensor, stripes stop\n"
                "overlapping at 13 cm/s.",
            .examples = {"whorl synth sweeps swipes/ --fingers 10 --impressions 5",
                         "whorl synth sweeps fast/ --speed 25 --rotation 10 --dirt 0.3",
                         "whorl synth sweeps cut/ --from scans/*.png"},
            .flags = flags};
  }

  absl::StatusOr<Exit> Run() override {
    if (images_.empty()) {
      return batch_.Write("sweep", [&](const GreyImage& image, int finger, int impression,
                                       const std::filesystem::path& stem) {
        return Cut(image, SwipeSeed(batch_.seed, finger, impression), stem);
      });
    }
    WHORL_RETURN_IF_ERROR(CreateFolder(batch_.folder));
    for (size_t i = 0; i < images_.size(); ++i) {
      const std::filesystem::path path = images_[i];
      for (size_t before = 0; before < i; ++before) {
        if (std::filesystem::path(images_[before]).stem() != path.stem()) continue;
        return About(
            path, absl::InvalidArgumentError("its sweep would replace that of " + images_[before]));
      }
      WHORL_ASSIGN_OR_RETURN(const GreyImage image, ReadImage(path));
      const absl::Status cut =
          Cut(image, SwipeSeed(batch_.seed, i, 0), batch_.folder / path.stem());
      if (!cut.ok()) return About(path, cut);
    }
    std::cout << "Wrote " << Count(images_.size(), "sweep") << " to " << Printable(batch_.folder)
              << ".\n";
    return Exit::kSuccess;
  }

  absl::Status Cut(const GreyImage& image, uint64_t seed, const std::filesystem::path& stem) const {
    SwipeOptions swipe = swipe_;
    swipe.seed = seed;
    WHORL_ASSIGN_OR_RETURN(const Sweep sweep, Decompose(image, swipe));
    return WriteSweep(sweep, stem).status();
  }

  SynthBatch batch_;
  SwipeOptions swipe_;
  std::vector<std::string> images_;
};

const Registration<SynthSweepsCommand> registration;

}  // namespace
}  // namespace whorl::cli
