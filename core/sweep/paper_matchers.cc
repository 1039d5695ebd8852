#include "core/sweep/paper_matchers.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/minutiae/minutia.h"
#include "core/sweep/first_pass.h"
#include "core/sweep/ridges/paced_sweep.h"
#include "core/sweep/score_model.h"
#include "core/sweep/stored_bytes.h"
#include "core/sweep/stripe_correlator.h"
#include "core/sweep/viterbi.h"

namespace whorl {
namespace {

constexpr int kMaxShift = 48;
// Time grows with the square of this, so longer sweeps are thinned evenly. 256 stripes are a
// finger at 2.5 cm/s on the paper's sensor.
constexpr int kMaxComparedStripes = 256;
constexpr int kMidGrey = 128;

enum class Feature : uint8_t { kPixels, kAverage, kSpectrum };

StripeCorrelator::Shape ShapeOf(Feature feature, const Sensor& sensor) {
  if (feature == Feature::kSpectrum) return {.columns = sensor.width / 2, .remove_mean = false};
  return {.rows = feature == Feature::kPixels ? sensor.stripe_height : 1,
          .columns = sensor.width,
          .max_shift = std::min(kMaxShift * sensor.dpi / kCoreDpi, sensor.width / 3)};
}

const SizedScale& ScaleOf(Feature feature) {
  const SweepModel& model = SweepModel::Fitted();
  if (feature == Feature::kSpectrum) return model.dft;
  return feature == Feature::kPixels ? model.correlation2d : model.correlation1d;
}

// In eighths of a grey level from the middle.
std::vector<int16_t> VerticalAverage(std::span<const uint8_t> stripe, const Sensor& sensor) {
  std::vector<int> sums(sensor.width);
  for (int y = 0; y < sensor.stripe_height; ++y) {
    for (int x = 0; x < sensor.width; ++x) sums[x] += stripe[y * sensor.width + x] - kMidGrey;
  }
  std::vector<int16_t> average(sensor.width);
  std::ranges::transform(sums, average.begin(), [&](int sum) {
    return static_cast<int16_t>(8 * sum / sensor.stripe_height);
  });
  return average;
}

// Fourier magnitudes without the constant term, by Goertzel's recurrence for all bins at once.
class Spectrum {
 public:
  explicit Spectrum(int size) : twice_cosine_(size / 2) {
    for (int bin = 0; bin < size / 2; ++bin) {
      twice_cosine_[bin] = 2 * std::cos(2 * std::numbers::pi * (bin + 1) / size);
    }
  }

  // Scaled to a length of 2^14.
  std::vector<int16_t> Of(std::span<const int16_t> line) const {
    const size_t bins = twice_cosine_.size();
    std::vector<double> last(bins);
    std::vector<double> before(bins);
    for (const int16_t value : line) {
      for (size_t i = 0; i < bins; ++i) before[i] = value + twice_cosine_[i] * last[i] - before[i];
      std::swap(last, before);
    }
    std::vector<double> power(bins);
    for (size_t i = 0; i < bins; ++i) {
      power[i] =
          std::abs(last[i] * (last[i] - twice_cosine_[i] * before[i]) + before[i] * before[i]);
    }
    const double total = std::accumulate(power.begin(), power.end(), 1.0);
    std::vector<int16_t> magnitudes(bins);
    std::ranges::transform(power, magnitudes.begin(), [&](double value) {
      return static_cast<int16_t>(std::lrint(0x1p14 * std::sqrt(value / total)));
    });
    return magnitudes;
  }

 private:
  std::vector<double> twice_cosine_;
};

// The compared stripes of a sweep.
struct Sequence {
  Sensor sensor;
  int32_t clear_cells = 0;
  std::vector<int32_t> stripes;  // Their numbers in the sweep.
  std::vector<int16_t> values;   // Their features, one after another.
};

// The path's start is fixed, so the stripes before and after the finger are left out.
Sequence Describe(Feature feature, const Sweep& sweep, const ridges::WaveRows& rows) {
  const auto [earliest, latest] =
      std::ranges::minmax(rows.sources, {}, &ridges::WaveRows::Source::stripe);
  const int first = earliest.stripe;
  const int last = latest.stripe;
  Sequence sequence = {sweep.sensor(), ridges::Round(rows.ClearCells()), {}, {}};
  const Spectrum spectrum(sweep.sensor().width);
  const int count = std::min(last - first + 1, kMaxComparedStripes);
  for (int i = 0; i < count; ++i) {
    sequence.stripes.push_back(first + i * (last - first + 1) / count);
    const std::span<const uint8_t> stripe = sweep.stripe(sequence.stripes.back());
    std::vector<int16_t> values;
    if (feature == Feature::kPixels) {
      values.assign(stripe.begin(), stripe.end());
      for (int16_t& value : values) value -= kMidGrey;
    } else {
      values = VerticalAverage(stripe, sweep.sensor());
      if (feature == Feature::kSpectrum) values = spectrum.Of(values);
    }
    sequence.values.append_range(values);
  }
  return sequence;
}

class PaperProbe final : public SweepProbe {
 public:
  PaperProbe(Feature feature, Sequence sequence, const ridges::WaveRows& rows)
      : feature_(feature),
        first_pass_(rows, kMaxSweepRotationDegrees),
        sensor_(sequence.sensor),
        clear_cells_(sequence.clear_cells),
        stripes_(std::move(sequence.stripes)),
        stripe_size_(sequence.values.size() / stripes_.size()),
        correlator_(ShapeOf(feature, sensor_), sequence.values) {}

  absl::StatusOr<SweepMatch> Compare(std::string_view features) const override {
    WHORL_ASSIGN_OR_RETURN(const Sequence reference, Load(features));
    const size_t count = reference.stripes.size();
    std::vector<float> distances(stripes_.size() * count);
    std::vector<int> shifts(distances.size());
    for (size_t n = 0; n < count; ++n) {
      const std::vector<StripeCorrelator::Peak> peaks = correlator_.Correlate(
          std::span(reference.values).subspan(n * stripe_size_, stripe_size_));
      for (size_t m = 0; m < peaks.size(); ++m) {
        const float distance = std::max(0.0F, 1 - peaks[m].correlation);
        distances[m * count + n] =
            feature_ == Feature::kSpectrum ? std::sqrt(2 * distance) : distance;
        shifts[m * count + n] = peaks[m].shift;
      }
    }

    const StripePath path = AlignStripes(distances, static_cast<int>(count));
    SweepMatch match;
    match.similarity = 1 - path.mean_distance;
    match.score =
        ScaleOf(feature_).Score(match.similarity, std::min(clear_cells_, reference.clear_cells));
    for (const StripePair& pair : path.pairs) {
      const int shift = shifts[pair.probe * count + pair.reference];
      match.path.push_back({.probe_stripe = stripes_[pair.probe],
                            .reference_stripe = reference.stripes[pair.reference],
                            .shift = static_cast<float>(shift) * kCoreDpi / sensor_.dpi});
    }
    return match;
  }

  float Screen(std::string_view signature) const override {
    Sensor sensor;
    return Take(signature, sensor) && sensor == sensor_ ? first_pass_.Screen(signature) : -INFINITY;
  }

  float Glance(std::string_view /*features*/) const override { return 0; }

 private:
  absl::StatusOr<Sequence> Load(std::string_view features) const {
    Sequence reference;
    if (!Take(features, reference.sensor) || !Take(features, reference.clear_cells) ||
        !Take(features, reference.stripes) || !Take(features, reference.values) ||
        reference.stripes.empty() ||
        (reference.sensor == sensor_ &&
         reference.values.size() != reference.stripes.size() * stripe_size_)) {
      return absl::DataLossError("a sweep's stored features are damaged");
    }
    if (reference.sensor != sensor_) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the sensors cannot be compared: this matcher needs one shape, but the sweep is ",
          sensor_.ToString(), " and the enrolled one ", reference.sensor.ToString()));
    }
    return reference;
  }

  Feature feature_;
  FirstPass first_pass_;
  Sensor sensor_;
  int32_t clear_cells_;
  std::vector<int32_t> stripes_;
  size_t stripe_size_;
  StripeCorrelator correlator_;
};

class PaperMatcher final : public SweepMatcher {
 public:
  PaperMatcher(Feature feature, std::string_view version) : feature_(feature), version_(version) {}

  std::string_view name() const override { return version_.substr(0, version_.find('/')); }
  std::string_view version() const override { return version_; }

  absl::StatusOr<SweepReference> Prepare(const Sweep& sweep) const override {
    WHORL_ASSIGN_OR_RETURN(const ridges::PacedSweep paced, ridges::PaceSweep(sweep));
    const Sequence sequence = Describe(feature_, sweep, paced.rows);
    SweepReference reference;
    Put(sequence.sensor, reference.signature);
    reference.signature += FirstPass::Signature(paced.rows);
    Put(sequence.sensor, reference.features);
    Put(sequence.clear_cells, reference.features);
    Put(sequence.stripes, reference.features);
    Put(sequence.values, reference.features);
    return reference;
  }

  absl::StatusOr<SweepReference> PrepareTouch(int /*width*/,
                                              std::span<const uint8_t> /*pixels*/) const override {
    return absl::FailedPreconditionError(absl::StrCat(
        "the sweep matcher ", std::string(name()), " cannot compare a sweep with a touch image"));
  }

  absl::StatusOr<std::unique_ptr<SweepProbe>> Probe(const Sweep& sweep,
                                                    float /*max_rotation_degrees*/) const override {
    WHORL_ASSIGN_OR_RETURN(const ridges::PacedSweep paced, ridges::PaceSweep(sweep));
    return std::make_unique<PaperProbe>(feature_, Describe(feature_, sweep, paced.rows),
                                        paced.rows);
  }

 private:
  Feature feature_;
  std::string_view version_;
};

}  // namespace

const SweepMatcher& Correlation2dMatcher() {
  static const auto* matcher = new PaperMatcher(Feature::kPixels, "correlation2d/3");
  return *matcher;
}

const SweepMatcher& Correlation1dMatcher() {
  static const auto* matcher = new PaperMatcher(Feature::kAverage, "correlation1d/3");
  return *matcher;
}

const SweepMatcher& DftMatcher() {
  static const auto* matcher = new PaperMatcher(Feature::kSpectrum, "dft/3");
  return *matcher;
}

}  // namespace whorl
