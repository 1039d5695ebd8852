#include "core/sweep/ridges/stripe_waves.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/sweep/ridges/wave_bank.h"

namespace whorl::ridges {
namespace {

// Resamples one axis from a sensor's resolution to 500 dpi, with a tent that is wide enough for
// both.
class AxisScaler {
 public:
  AxisScaler(int size, int dpi) {
    const float step = static_cast<float>(dpi) / kCoreDpi;
    const float radius = std::max(1.0F, step);
    taps_.resize(std::max(1, Round(size / step)));
    for (int i = 0; i < this->size(); ++i) {
      const float centre = 0.5F * (size - 1) + step * (i - 0.5F * (this->size() - 1));
      float total = 0;
      for (int from = std::max(0, Round(centre - radius));
           from <= std::min(size - 1, Round(centre + radius)); ++from) {
        const float weight = 1 - std::abs(from - centre) / radius;
        if (weight <= 0) continue;
        taps_[i].push_back({from, weight});
        total += weight;
      }
      for (Tap& tap : taps_[i]) tap.weight /= total;
    }
  }

  int size() const { return static_cast<int>(taps_.size()); }

  // Resamples down the columns of `lines`, a whole line at a time, and writes them as lines.
  void ScaleAndTranspose(std::span<const uint8_t> lines, int width, std::span<uint8_t> out) const {
    std::vector<float> sums(width);
    const int stride = size();
    for (int i = 0; i < stride; ++i) {
      std::ranges::fill(sums, 0.5F);
      for (const Tap tap : taps_[i]) {
        for (int x = 0; x < width; ++x) sums[x] += tap.weight * lines[tap.from * width + x];
      }
      for (int x = 0; x < width; ++x) out[x * stride + i] = static_cast<uint8_t>(sums[x]);
    }
  }

 private:
  struct Tap {
    int from;
    float weight;
  };
  std::vector<std::vector<Tap>> taps_;
};

// Gives a sweep's stripes at 500 dpi, one at a time.
class StripeScaler {
 public:
  explicit StripeScaler(const Sensor& sensor)
      : sensor_(sensor),
        across_(sensor.width, sensor.dpi),
        along_(sensor.stripe_height, sensor.dpi) {}

  int width() const { return across_.size(); }
  int lines() const { return along_.size(); }

  // Valid until the next call.
  std::span<const uint8_t> Scale(std::span<const uint8_t> stripe) {
    if (sensor_.dpi == kCoreDpi) return stripe;
    transposed_.resize(sensor_.width * lines());
    scaled_.resize(width() * lines());
    along_.ScaleAndTranspose(stripe, sensor_.width, transposed_);
    across_.ScaleAndTranspose(transposed_, lines(), scaled_);
    return scaled_;
  }

 private:
  Sensor sensor_;
  AxisScaler across_;
  AxisScaler along_;
  std::vector<uint8_t> transposed_;
  std::vector<uint8_t> scaled_;
};

}  // namespace

StripeWaves::StripeWaves(const Sensor& sensor, std::span<const uint8_t> pixels)
    : has_ridges_(pixels.size() / sensor.stripe_bytes()) {
  StripeScaler scaler(sensor);
  const int band_lines = std::min(scaler.lines(), WaveBank::kMaxLines);
  const int bands = (scaler.lines() + band_lines - 1) / band_lines;
  const int spare_lines = scaler.lines() - band_lines;
  std::vector<int> first_lines(bands);
  for (int band = 0; band < bands; ++band) {
    first_lines[band] = band * spare_lines / std::max(1, bands - 1);
    band_offsets_.push_back(first_lines[band] - 0.5F * spare_lines);
  }
  WaveBank bank(scaler.width(), band_lines);
  lines_ = scaler.lines();
  cells_ = bank.cells();
  const int count = stripes() * bands;
  waves_.resize(count * cells_);
  std::vector<float> amplitudes(waves_.size());

  // A band's neighbours on the skin are in its own stripe or, if it is alone there, in the next.
  const auto follows = [&](int i) { return i > 0 && i < count && (bands == 1 || i % bands != 0); };
  std::array<WaveBank::Response, 3> ring;
  std::span<const uint8_t> stripe;
  for (int next = 0; next <= count; ++next) {
    if (next < count) {
      if (next % bands == 0) {
        stripe = scaler.Scale(pixels.subspan(next / bands * sensor.stripe_bytes()));
      }
      bank.Project(stripe.subspan(first_lines[next % bands] * scaler.width()), ring[next % 3]);
    }
    if (next == 0) continue;
    const int i = next - 1;
    bank.Choose(ring[(follows(i) ? i - 1 : i) % 3], ring[i % 3],
                ring[(follows(next) ? next : i) % 3], std::span(waves_).subspan(i * cells_),
                std::span(amplitudes).subspan(i * cells_));
  }
  Weigh(amplitudes);
}

// Turns shares of variance into weights. Faint waves are the sensor's own pattern, or a latent
// print.
void StripeWaves::Weigh(std::span<const float> amplitudes) {
  constexpr float kNoiseShare = 0.1F;
  constexpr float kClearShare = 0.55F;
  constexpr float kFaint = 0.1F;
  constexpr float kStrong = 0.4F;
  constexpr float kMinAmplitude = 1.5F;  // Grey levels.
  float sum = 0;
  float total = 1e-6F;
  for (size_t i = 0; i < waves_.size(); ++i) {
    waves_[i].weight = Ramp(waves_[i].weight, kNoiseShare, kClearShare);
    // Weighted by itself, so that a long blank lead-in counts for little.
    total += waves_[i].weight * amplitudes[i];
    sum += waves_[i].weight * amplitudes[i] * amplitudes[i];
  }
  const float faint = std::max(kMinAmplitude, kFaint * sum / total);
  const size_t size = waves_.size() / stripes();
  for (int stripe = 0; stripe < stripes(); ++stripe) {
    float weight = 0;
    for (size_t i = stripe * size; i < (stripe + 1) * size; ++i) {
      waves_[i].weight *= Ramp(amplitudes[i], faint, faint * kStrong / kFaint);
      weight += waves_[i].weight;
    }
    has_ridges_[stripe] = weight >= kMinWeight;
  }
}

}  // namespace whorl::ridges
