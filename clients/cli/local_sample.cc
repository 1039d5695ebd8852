#include "clients/cli/local_sample.h"

#include <vector>

#include "clients/cli/files.h"
#include "core/base/status_macros.h"
#include "core/sample/sweep_sample.h"

namespace whorl::cli {

absl::StatusOr<Sweep> ToSweep(const v1::Sweep& message) {
  const Sensor sensor = {static_cast<int>(message.width()),
                         static_cast<int>(message.stripe_height()),
                         message.dpi() == 0 ? kCoreDpi : static_cast<int>(message.dpi())};
  return Sweep::Create(sensor, std::string_view(message.pixels()));
}

absl::StatusOr<SampleContent> ReadLocally(const v1::Sample& sample, bool keep_images) {
  // The API's codes are core's.
  SampleOptions options{static_cast<Position>(sample.position()), static_cast<int>(sample.dpi()),
                        static_cast<XytConvention>(sample.xyt_convention()), keep_images};
  if (sample.has_image()) {
    const v1::GreyImage& image = sample.image();
    return ReadSample(GreyImage{static_cast<int>(image.width()),
                                static_cast<int>(image.height()),
                                0,
                                {image.pixels().begin(), image.pixels().end()}},
                      options);
  }
  if (sample.has_minutiae()) {
    std::vector<ListedMinutia> listed;
    for (const v1::Minutia& minutia : sample.minutiae().minutiae()) {
      listed.push_back({minutia.x(), minutia.y(), minutia.angle_degrees(),
                        static_cast<MinutiaType>(minutia.type())});
    }
    options.dpi = static_cast<int>(sample.minutiae().dpi());
    return ReadSample(listed, options);
  }
  if (sample.has_sweep()) {
    WHORL_ASSIGN_OR_RETURN(const Sweep sweep, ToSweep(sample.sweep()));
    return ReadSample(sweep, options);
  }
  return ReadSample(sample.file(), options);
}

absl::StatusOr<SampleContent> ReadLocally(const SampleReader& reader, const std::string& path,
                                          bool keep_images) {
  WHORL_ASSIGN_OR_RETURN(const Samples samples, reader.Read({path}));
  absl::StatusOr<SampleContent> content = ReadLocally(samples[0], keep_images);
  if (!content.ok()) return About(path, content.status());
  return content;
}

absl::Status CheckIsNotInput(const std::string& output, const std::string& input) {
  std::error_code absent;
  if (!std::filesystem::equivalent(output, input, absent)) return absl::OkStatus();
  return About(output, absl::InvalidArgumentError("it is the input; write to another file"));
}

}  // namespace whorl::cli
