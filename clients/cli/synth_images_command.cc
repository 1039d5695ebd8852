#include "clients/cli/command.h"
#include "clients/cli/synth_batch.h"

namespace whorl::cli {
namespace {

class SynthImagesCommand : public Command {
  Usage Describe() override {
    return {.name = "synth images",
            .summary = "Write touch images of synthetic fingers",
            .details =
                "Files are PNGs at 500 dpi, named FINGER_IMPRESSION. A seed and a finger's number\n"
                "always give the same finger, here and in `whorl synth sweeps`.",
            .examples = {"whorl synth images people/ --fingers 100",
                         "whorl synth images poor/ --impressions 8 --noise 1 --distortion 1"},
            .flags = batch_.Flags()};
  }

  absl::StatusOr<Exit> Run() override {
    return batch_.Write("image", [](const GreyImage& image, int, int, std::filesystem::path stem) {
      return WritePng(image, stem += ".png");
    });
  }

  SynthBatch batch_;
};

const Registration<SynthImagesCommand> registration;

}  // namespace
}  // namespace whorl::cli
