#include "core/image/reconstruction.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "core/base/status_macros.h"
#include "core/minutiae/print.h"
#include "core/sweep/ridges/paced_sweep.h"

namespace whorl {
namespace {

using ridges::kCellSize;
using ridges::PacedSweep;
using ridges::Round;
using ridges::Travel;

// Weighted sums of what the stripes saw, with the origin at the first stripe's middle.
class Canvas {
 public:
  Canvas(int left, int top, int width, int height)
      : left_(left),
        top_(top),
        width_(width),
        height_(height),
        sums_(width * height),
        weights_(sums_.size()) {}

  // Lines near a stripe's middle count most, so that stripes fade into each other.
  void Paint(const Sensor& sensor, std::span<const uint8_t> stripe, const Travel& place) {
    const float scale = static_cast<float>(sensor.dpi) / kCoreDpi;
    const float middle = 0.5F * (sensor.stripe_height - 1);
    const float reach = (middle + 0.5F) * place.line_spacing / scale;
    const int last_row = std::min(height_ - 1, static_cast<int>(place.y + reach - top_));
    for (int y = std::max(0, static_cast<int>(std::ceil(place.y - reach - top_))); y <= last_row;
         ++y) {
      const float from_middle = (y + top_ - place.y) / reach;
      const float weight = 1.05F - std::abs(from_middle);
      const float line = std::clamp(middle + from_middle * (middle + 0.5F), 0.0F, 2 * middle);
      const int above = static_cast<int>(line);
      const uint8_t* upper = &stripe[above * sensor.width];
      const uint8_t* lower = above + 1 < sensor.stripe_height ? upper + sensor.width : upper;
      const auto at = [&](int x) { return upper[x] + (line - above) * (lower[x] - upper[x]); };
      for (int x = 0; x < width_; ++x) {
        const float column = 0.5F * (sensor.width - 1) + scale * (x + left_ - place.x);
        if (column < 0 || column >= sensor.width - 1) continue;
        const int before = static_cast<int>(column);
        sums_[y * width_ + x] +=
            weight * (at(before) + (column - before) * (at(before + 1) - at(before)));
        weights_[y * width_ + x] += weight;
      }
    }
  }

  GreyImage Develop(const ridges::WaveRows& rows, ridges::Offset origin) const {
    GreyImage image = {.width = width_, .height = height_, .dpi = kCoreDpi};
    image.pixels.resize(sums_.size());
    int last_seen = -1;
    for (int y = 0; y < height_; ++y) {
      if (!DevelopLine(y, image)) continue;
      if (last_seen >= 0 && y > last_seen + 1) Bridge(last_seen, y, rows, origin, image);
      if (last_seen < 0) {
        for (int before = 0; before < y; ++before)
          std::copy_n(&image.at(0, y), width_, &image.at(0, before));
      }
      last_seen = y;
    }
    image.height = last_seen + 1;
    image.pixels.resize(image.height * width_);
    return image;
  }

 private:
  // The mean and the ridges' amplitude along a line, over about two ridges.
  struct Tone {
    float mean = 0;
    float amplitude = 0;

    Tone(const GreyImage& image, int x, int y) {
      constexpr int kReach = 10;
      const int first = std::max(0, x - kReach);
      const std::span line(&image.pixels[y * image.width + first],
                           std::min(image.width, x + kReach) - first);
      const auto size = static_cast<float>(line.size());
      mean = std::accumulate(line.begin(), line.end(), 0) / size;
      const float square = std::inner_product(line.begin(), line.end(), line.begin(), 0) / size;
      amplitude = std::sqrt(2 * std::max(0.0F, square - mean * mean));
    }
  };

  // False if no stripe saw the line. Beside the sensor it goes on in its mean grey.
  bool DevelopLine(int y, GreyImage& image) const {
    const std::span sums(&sums_[y * width_], width_);
    const std::span weights(&weights_[y * width_], width_);
    const float total = std::reduce(weights.begin(), weights.end());
    if (total == 0) return false;
    const float mean = std::reduce(sums.begin(), sums.end()) / total;
    for (int x = 0; x < width_; ++x) {
      image.at(x, y) = static_cast<uint8_t>(Round(weights[x] > 0 ? sums[x] / weights[x] : mean));
    }
    return true;
  }

  // Fills the lines between two with the sweep's waves, in the tone of those two.
  void Bridge(int above, int below, const ridges::WaveRows& rows, ridges::Offset origin,
              GreyImage& image) const {
    for (int x = 0; x < width_; ++x) {
      const Tone upper(image, x, above);
      const Tone lower(image, x, below);
      for (int y = above + 1; y < below; ++y) {
        const float grey = (upper.mean + lower.mean) / 2 +
                           std::max(upper.amplitude, lower.amplitude) *
                               Brightness(rows, x + left_ - origin.x, y + top_ - origin.y);
        image.at(x, y) = static_cast<uint8_t>(std::clamp(Round(grey), 0, 255));
      }
    }
  }

  // From -1 to 1, between the four cells around a point.
  static float Brightness(const ridges::WaveRows& rows, float x, float y) {
    float sum = 0;
    float total = 0.05F;
    for (int corner = 0; corner < 4; ++corner) {
      const int column = static_cast<int>(std::floor(x / kCellSize)) + corner % 2;
      const int row = static_cast<int>(std::floor(y / kCellSize)) + corner / 2;
      if (!rows.Contains(column, row)) continue;
      const float across = x - column * kCellSize;
      const float along = y - row * kCellSize;
      const ridges::Wave& wave = rows.at(column, row);
      const float weight =
          wave.weight * (1 - std::abs(across) / kCellSize) * (1 - std::abs(along) / kCellSize);
      sum += weight * ridges::FastCos(wave.PhaseAt(across, along));
      total += weight;
    }
    return sum / total;
  }

  int left_;
  int top_;
  int width_;
  int height_;
  std::vector<float> sums_;
  std::vector<float> weights_;
};

}  // namespace

absl::StatusOr<GreyImage> ReconstructImage(const Sweep& sweep) {
  WHORL_ASSIGN_OR_RETURN(const PacedSweep paced, ridges::PaceSweep(sweep));
  const Sensor& sensor = paced.sensor;
  const float half_width = 0.5F * sensor.width * kCoreDpi / sensor.dpi;
  const float half_height = 0.5F * sensor.stripe_height * kCoreDpi / sensor.dpi;
  ridges::Offset low = {INFINITY, INFINITY};
  ridges::Offset high = {-INFINITY, -INFINITY};
  for (const auto& [stripe, place] : paced.stripes) {
    const float reach = half_height * place.line_spacing;
    low = {std::min(low.x, place.x - half_width), std::min(low.y, place.y - reach)};
    high = {std::max(high.x, place.x + half_width), std::max(high.y, place.y + reach)};
  }
  if (std::max(high.x - low.x, high.y - low.y) > kMaxPrintSpan) {
    return absl::InvalidArgumentError("the sweep spans more than 10 cm, which no finger does");
  }
  Canvas canvas(Round(low.x), Round(low.y), Round(high.x - low.x), Round(high.y - low.y));
  for (const auto& [stripe, place] : paced.stripes) {
    canvas.Paint(sensor, sweep.pixels().subspan(stripe * sensor.stripe_bytes()), place);
  }
  return canvas.Develop(paced.rows, paced.origin);
}

}  // namespace whorl
