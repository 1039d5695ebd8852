#include "core/sweep/wave_rows.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "core/base/status_macros.h"
#include "core/sweep/stripe_waves.h"
#include "core/sweep/travel.h"

namespace whorl {
namespace {

struct PlacedBand {
  int stripe = 0;
  Travel place;  // Of its first cell.
  std::span<const Wave> waves;
  float weight = 0;
};

// How far apart on the skin a stripe's lines are. A sensor that scans its lines in turn sees a
// moving finger squeezed or stretched, so that level ridges seem closer than upright ones.
float LineSpacing(const StripeWaves& waves) {
  constexpr float kShrink = 0.05F;
  // Regresses the logarithm of the frequency on the squared sine of the direction.
  double total = 1e-6;
  double sum_x = 0;
  double sum_y = 0;
  double sum_xx = 0;
  double sum_xy = 0;
  for (int stripe = 0; stripe < waves.stripes(); ++stripe) {
    for (const Wave& wave : waves.stripe(stripe)) {
      if (wave.weight < 0.5F) continue;
      const float power = wave.kx * wave.kx + wave.ky * wave.ky;
      const float x = wave.ky * wave.ky / power;
      const float y = 0.5F * std::log(power);
      total += 1;
      sum_x += x;
      sum_y += y;
      sum_xx += x * x;
      sum_xy += x * y;
    }
  }
  const double slope =
      (sum_xy - sum_x * sum_y / total) / (sum_xx - sum_x * sum_x / total + kShrink * total);
  constexpr float kTrust = 1;
  constexpr float kLevelRidgeWidening = 0.15F;
  return std::clamp(static_cast<float>(std::exp(kTrust * slope + kLevelRidgeWidening)), 0.7F, 1.5F);
}

// The bands with ridges, from the top down, but for those that add nothing to their neighbour.
std::vector<PlacedBand> PlaceBands(const StripeWaves& waves, std::span<const Travel> travel,
                                   float line_spacing) {
  std::vector<PlacedBand> all;
  for (int stripe = 0; stripe < waves.stripes(); ++stripe) {
    if (!waves.has_ridges(stripe)) continue;
    for (int band = 0; band < std::ssize(waves.band_offsets()); ++band) {
      const float y = line_spacing * (travel[stripe].y + waves.band_offsets()[band]);
      PlacedBand placed = {stripe, {travel[stripe].x, y}, waves.band(stripe, band)};
      for (const Wave& wave : placed.waves) placed.weight += wave.weight;
      if (placed.weight >= StripeWaves::kMinWeight) all.push_back(placed);
    }
  }
  std::ranges::stable_sort(all, {}, [](const PlacedBand& band) { return band.place.y; });
  constexpr float kMinAdvance = 3;
  std::vector<PlacedBand> kept;
  float slot_end = -INFINITY;
  for (const PlacedBand& band : all) {
    if (band.place.y >= slot_end) {
      kept.push_back(band);
      slot_end = band.place.y + kMinAdvance;
    } else if (band.weight > kept.back().weight) {
      kept.back() = band;
    }
  }
  return kept;
}

// Averages the waves around a point, each carried on to that point.
class WaveBlend {
 public:
  // `x` and `y` lead from the wave to the point.
  void Add(const Wave& wave, float x, float y, float nearness) {
    nearness_ += nearness;
    if (wave.weight == 0) return;
    const Wave facing = wave.Facing(sum_);
    const float weight = nearness * wave.weight;
    const float phase = facing.PhaseAt(x, y);
    sum_.kx += weight * facing.kx;
    sum_.ky += weight * facing.ky;
    sum_.weight += weight;
    cos_ += weight * FastCos(phase);
    sin_ += weight * FastSin(phase);
  }

  // Waves that disagree weigh little.
  Wave Result() const {
    constexpr float kMinWeight = 0.15F;
    const float weight = std::sqrt(cos_ * cos_ + sin_ * sin_) / nearness_;
    if (!(weight > kMinWeight)) return {};
    return {sum_.kx / sum_.weight, sum_.ky / sum_.weight, FastAtan2(sin_, cos_), weight};
  }

 private:
  Wave sum_;
  float cos_ = 0;
  float sin_ = 0;
  float nearness_ = 0.05F;
};

// The cells on one axis that hold the ridges, or as many as fit around their centre.
class Extent {
 public:
  void Add(float position, float weight) {
    low_ = std::min(low_, position);
    high_ = std::max(high_, position);
    moment_ += weight * position;
    weight_ += weight;
  }
  int Cells(int most) const { return std::min(most, 1 + Round((high_ - low_) / kCellSize)); }
  float First(int cells) const {
    const float length = kCellSize * (cells - 1);
    return std::max(low_,
                    std::min(static_cast<float>(moment_ / weight_) - length / 2, high_ - length));
  }

 private:
  float low_ = INFINITY;
  float high_ = -INFINITY;
  double moment_ = 0;
  double weight_ = 0;
};

WaveRows BlendRows(std::span<const PlacedBand> bands, float line_spacing) {
  constexpr float kReach = 12;
  constexpr float kSideReach = 12;
  const auto nearness = [](float distance, float reach) {
    const float fall = std::max(0.0F, 1 - distance * distance / (reach * reach));
    return fall * fall;
  };
  const int cells = static_cast<int>(bands[0].waves.size());
  Extent across;
  Extent along;
  for (const PlacedBand& band : bands) {
    along.Add(band.place.y, band.weight);
    for (int cell = 0; cell < cells; ++cell) {
      const float weight = band.waves[cell].weight;
      if (weight > 0) across.Add(band.place.x + cell * kCellSize, weight);
    }
  }
  WaveRows rows;
  rows.columns = across.Cells(WaveRows::kMaxColumns);
  rows.sources.resize(along.Cells(WaveRows::kMaxRows));
  const float left = across.First(rows.columns);
  const float top = along.First(rows.rows());
  for (int row = 0; row < rows.rows(); ++row) {
    const auto below = [&](const PlacedBand& band) { return top + row * kCellSize - band.place.y; };
    const PlacedBand& nearest = *std::ranges::min_element(
        bands, {}, [&](const PlacedBand& band) { return std::abs(below(band)); });
    rows.sources[row] = {
        static_cast<int16_t>(nearest.stripe),
        static_cast<int16_t>(Round(nearest.place.x - left + 0.5F * kCellSize * (cells - 1)))};
    std::vector<WaveBlend> blends(rows.columns);
    for (const PlacedBand& band : bands) {
      const float near_along = nearness(below(band), kReach);
      if (near_along == 0) continue;
      const int offset = Round((band.place.x - left) / kCellSize);
      for (const int side : {offset, offset - 1, offset + 1}) {
        const float x = left + side * kCellSize - band.place.x;
        const float near = near_along * nearness(x, kSideReach);
        for (int cell = std::max(0, -side); cell < std::min(cells, rows.columns - side); ++cell) {
          Wave wave = band.waves[cell];
          wave.ky /= line_spacing;
          blends[cell + side].Add(wave, x, below(band), near);
        }
      }
    }
    for (const WaveBlend& blend : blends) rows.waves.push_back(blend.Result());
  }
  return rows;
}

// The phases of a cell's neighbours give its wave vector more exactly than its few lines could.
void SharpenWaveVectors(WaveRows& rows) {
  constexpr float kOwn = 0.5F;
  const WaveRows rough = rows;
  for (int row = 0; row < rows.rows(); ++row) {
    for (int column = 0; column < rows.columns; ++column) {
      Wave& wave = rows.waves[row * rows.columns + column];
      if (wave.weight == 0) continue;
      const Wave own = wave;
      const auto correction = [&](int dx, int dy) {
        float sum = 0;
        float total = kOwn * own.weight;
        for (const int side : {-1, 1}) {
          if (!rows.Contains(column + side * dx, row + side * dy)) continue;
          const Wave other = rough.at(column + side * dx, row + side * dy).Facing(own);
          const float expected = own.PhaseAt(side * dx * kCellSize, side * dy * kCellSize);
          sum += other.weight * side * FastSin(other.phase - expected);
          total += other.weight;
        }
        return sum / (total * kCellSize);
      };
      wave.kx += correction(1, 0);
      wave.ky += correction(0, 1);
    }
  }
}

absl::Status CheckContent(const WaveRows& rows, const char* noun) {
  constexpr int kMinRows = 8;
  constexpr float kMinRidgeWeight = 40;
  constexpr float kMaxCoherence = 0.97F;
  constexpr float kMmPerCell = kCellSize * 25.4F / kCoreDpi;
  if (rows.rows() < kMinRows) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the %s is too short: it shows %.1f mm of the finger's length, and %.1f mm are needed",
        noun, rows.rows() * kMmPerCell, kMinRows * kMmPerCell));
  }
  float weight = 0;
  std::complex<float> doubled_direction;
  for (const Wave& wave : rows.waves) {
    if (wave.weight == 0) continue;
    const std::complex<float> k(wave.kx, wave.ky);
    weight += wave.weight;
    doubled_direction += wave.weight / std::norm(k) * k * k;
  }
  if (weight < kMinRidgeWeight) {
    return absl::InvalidArgumentError(
        absl::StrCat("the ", noun, " has too few clear ridges to compare"));
  }
  if (std::abs(doubled_direction) > kMaxCoherence * weight) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the ", noun, " shows only parallel lines, which tell no finger from another"));
  }
  return absl::OkStatus();
}

absl::StatusOr<WaveRows> RowsOf(std::span<const PlacedBand> bands, float line_spacing,
                                const char* noun) {
  if (bands.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the ", noun, " shows no ridges: it is blank, or noise"));
  }
  WaveRows rows = BlendRows(bands, line_spacing);
  WHORL_RETURN_IF_ERROR(CheckContent(rows, noun));
  SharpenWaveVectors(rows);
  return rows;
}

// For an image that is one tall stripe: numbers each band by the line in its middle.
std::vector<PlacedBand> PlaceLines(const StripeWaves& waves, const Sensor& image,
                                   float line_spacing) {
  std::vector<PlacedBand> bands = PlaceBands(waves, std::vector<Travel>(1), line_spacing);
  const float lines_per_pixel = image.dpi / (kCoreDpi * line_spacing);
  for (PlacedBand& band : bands) {
    band.stripe = image.stripe_height / 2 + Round(band.place.y * lines_per_pixel);
  }
  return bands;
}

}  // namespace

absl::StatusOr<WaveRows> PaceSweep(const Sweep& sweep) {
  const Sensor& sensor = sweep.sensor();
  if (sensor.stripe_height == 1) {
    // Single lines cannot show how far the finger moved; their sensors send them evenly spaced.
    const Sensor image = {sensor.width, sweep.stripe_count(), sensor.dpi};
    const StripeWaves waves(image, sweep.pixels());
    const float line_spacing = LineSpacing(waves);
    return RowsOf(PlaceLines(waves, image, line_spacing), line_spacing, "sweep");
  }
  const StripeWaves waves(sweep);
  const float line_spacing = LineSpacing(waves);
  return RowsOf(PlaceBands(waves, EstimateTravel(waves), line_spacing), line_spacing, "sweep");
}

absl::StatusOr<WaveRows> TouchRows(int width, std::span<const uint8_t> pixels) {
  if (width < kMinStripeWidth || pixels.empty() || pixels.size() % width != 0 ||
      std::max<size_t>(width, pixels.size() / width) > kMaxStripes) {
    return absl::InvalidArgumentError(absl::StrCat("a touch image must be whole lines of at least ",
                                                   kMinStripeWidth, " pixels, and at most ",
                                                   kMaxStripes, " on a side"));
  }
  const Sensor image = {width, static_cast<int>(pixels.size() / width), kCoreDpi};
  const StripeWaves waves(image, pixels);
  return RowsOf(PlaceLines(waves, image, 1), 1, "image");
}

}  // namespace whorl
