#include "clients/console/pictures.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "clients/cli/local_sample.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "core/image/pix.h"
#include "core/image/reconstruction.h"

namespace whorl::console {
namespace {

// The eye sees no loss at this quality, and PNG would take longer than finding the minutiae.
constexpr int kJpegQuality = 90;

absl::Status SetImage(const GreyImage& image, Image& out) {
  l_uint8* data = nullptr;
  size_t size = 0;
  const int failed =
      pixWriteMemJpeg(&data, &size, ToPix(image).get(), kJpegQuality, /*progressive=*/0);
  const std::unique_ptr<l_uint8, decltype(&lept_free)> owner(data, lept_free);
  if (failed != 0) return absl::InternalError("its picture could not be made");
  out.set_width(image.width);
  out.set_height(image.height);
  out.set_jpeg(data, size);
  return absl::OkStatus();
}

// So many lines from the middle of each stripe that they come to about `height` in all. Whole
// stripes overlap, and would blur when they are drawn that high.
GreyImage MiddleOfStripes(const Sweep& sweep, int height) {
  const Sensor& sensor = sweep.sensor();
  const int lines = std::clamp(height / sweep.stripe_count(), 1, sensor.stripe_height);
  GreyImage image = {.width = sensor.width, .height = lines * sweep.stripe_count()};
  for (int i = 0; i < sweep.stripe_count(); ++i) {
    const auto middle = sweep.stripe(i).subspan((sensor.stripe_height - lines) / 2 * sensor.width,
                                                lines * sensor.width);
    image.pixels.append_range(middle);
  }
  return image;
}

absl::StatusOr<ReadFileResponse> DrawSweep(const v1::Sweep& message) {
  WHORL_ASSIGN_OR_RETURN(const Sweep sweep, cli::ToSweep(message));
  WHORL_ASSIGN_OR_RETURN(const GreyImage image, ReconstructImage(sweep));
  ReadFileResponse response;
  response.set_format(absl::StrCat("sweep of ", sweep.sensor().ToString()));
  Picture& picture = *response.add_pictures();
  picture.mutable_finger()->set_stripe_count(sweep.stripe_count());
  picture.mutable_finger()->set_dpi(sweep.sensor().dpi);
  WHORL_RETURN_IF_ERROR(SetImage(image, *picture.mutable_image()));
  WHORL_RETURN_IF_ERROR(SetImage(MiddleOfStripes(sweep, image.height), *picture.mutable_stripes()));
  return response;
}

absl::Status DrawFinger(const SampleFinger& read, Picture& picture) {
  v1::Finger& finger = *picture.mutable_finger();
  // The API's codes are core's.
  finger.set_position(static_cast<v1::FingerPosition>(read.finger.position));
  finger.set_minutia_count(read.minutia_count());
  finger.set_dpi(read.dpi);
  if (read.quality || read.stated_quality > 0) {
    finger.set_quality(read.quality.value_or(read.stated_quality));
  }
  for (const Minutia& minutia : read.minutiae) {
    v1::Minutia& listed = *picture.add_minutiae();
    listed.set_x(minutia.x);
    listed.set_y(minutia.y);
    // Core's angles grow clockwise on the screen, and the API's the other way.
    listed.set_angle_degrees(-Degrees(minutia.direction));
  }
  if (read.image.pixels.empty()) return absl::OkStatus();
  return SetImage(read.image, *picture.mutable_image());
}

}  // namespace

absl::StatusOr<ReadFileResponse> DrawSample(const v1::Sample& sample) {
  if (sample.has_sweep()) return DrawSweep(sample.sweep());
  WHORL_ASSIGN_OR_RETURN(const SampleContent content,
                         cli::ReadLocally(sample, /*keep_images=*/true));
  ReadFileResponse response;
  response.set_format(content.format);
  response.mutable_notices()->Add(content.notices.begin(), content.notices.end());
  for (const SampleFinger& finger : content.fingers) {
    WHORL_RETURN_IF_ERROR(DrawFinger(finger, *response.add_pictures()));
  }
  return response;
}

Pictures DrawSubject(const v1::Subject& subject) {
  Pictures pictures;
  for (int i = 0; i < subject.fingers_size(); ++i) pictures.Add();
  WorkerPool::Shared().ParallelFor(subject.samples_size(), [&](size_t sample) {
    std::vector<int> fingers;
    for (int i = 0; i < subject.fingers_size(); ++i) {
      if (subject.fingers(i).sample_index() == sample) fingers.push_back(i);
    }
    absl::StatusOr<ReadFileResponse> drawn = DrawSample(subject.samples(sample));
    if (!drawn.ok() || drawn->pictures_size() != std::ssize(fingers)) return;
    for (int k = 0; k < drawn->pictures_size(); ++k) {
      pictures[fingers[k]].Swap(drawn->mutable_pictures(k));
    }
  });
  for (int i = 0; i < subject.fingers_size(); ++i) {
    *pictures[i].mutable_finger() = subject.fingers(i);
  }
  return pictures;
}

}  // namespace whorl::console
