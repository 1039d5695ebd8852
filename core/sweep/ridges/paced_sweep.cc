#include "core/sweep/ridges/paced_sweep.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "core/base/status_macros.h"
#include "core/sweep/ridges/line_scan.h"
#include "core/sweep/ridges/stripe_waves.h"
#include "core/sweep/ridges/travel.h"

namespace whorl::ridges {
namespace {

struct PlacedBand {
  int stripe = 0;
  Travel place;  // Of its first cell.
  std::span<const Wave> waves;
  float weight = 0;
};

// The bands with ridges, from the top down, but for those that add nothing to their neighbour.
std::vector<PlacedBand> PlaceBands(const StripeWaves& waves, std::span<const Travel> travel) {
  std::vector<PlacedBand> all;
  for (int stripe = 0; stripe < waves.stripes(); ++stripe) {
    if (!waves.has_ridges(stripe)) continue;
    for (int band = 0; band < std::ssize(waves.band_offsets()); ++band) {
      PlacedBand placed = {stripe, travel[stripe], waves.band(stripe, band)};
      placed.place.y += placed.place.line_spacing * waves.band_offsets()[band];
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
    if (sum_.weight == 0) return {};
    return {sum_.kx / sum_.weight, sum_.ky / sum_.weight, FastAtan2(sin_, cos_),
            weight > kMinWeight ? weight : 0};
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

// Sets `corner` to the place of the first cell.
WaveRows BlendRows(std::span<const PlacedBand> bands, Offset& corner) {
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
  corner = {left, top};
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
          wave.ky /= band.place.line_spacing;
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
  const float weight = rows.ClearCells();
  std::complex<float> doubled_direction;
  for (const Wave& wave : rows.waves) {
    if (wave.weight == 0) continue;
    const std::complex<float> k(wave.kx, wave.ky);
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

absl::StatusOr<PacedSweep> Assemble(const Sensor& sensor, const StripeWaves& waves,
                                    std::span<const Travel> travel, const char* noun) {
  std::vector<PlacedBand> bands = PlaceBands(waves, travel);
  if (bands.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the ", noun, " shows no ridges: it is blank, or noise"));
  }
  PacedSweep paced;
  paced.sensor = sensor;
  for (int stripe = 0; stripe < waves.stripes(); ++stripe) {
    if (waves.has_ridges(stripe)) paced.stripes.push_back({stripe, travel[stripe]});
  }
  paced.rows = BlendRows(bands, paced.origin);
  paced.origin.x += 0.5F * (kCellSize - sensor.width * static_cast<float>(kCoreDpi) / sensor.dpi);
  WHORL_RETURN_IF_ERROR(CheckContent(paced.rows, noun));
  SharpenWaveVectors(paced.rows);
  return paced;
}

// An image is one tall stripe, but its rows are numbered by the line in their middle.
absl::StatusOr<PacedSweep> PaceImage(const Sensor& image, std::span<const uint8_t> pixels,
                                     float doubt_of_spacing, const char* noun) {
  const StripeWaves waves(image, pixels);
  const float spacing = doubt_of_spacing > 0 ? EstimateLineSpacing(waves, doubt_of_spacing) : 1;
  WHORL_ASSIGN_OR_RETURN(PacedSweep paced,
                         Assemble(image, waves, std::array{Travel{0, 0, spacing}}, noun));
  for (int row = 0; row < paced.rows.rows(); ++row) {
    const float line = (paced.origin.y + row * kCellSize) * image.dpi / (kCoreDpi * spacing);
    paced.rows.sources[row].stripe = static_cast<int16_t>(
        std::clamp(image.stripe_height / 2 + Round(line), 0, image.stripe_height - 1));
  }
  return paced;
}

}  // namespace

absl::StatusOr<PacedSweep> PaceSweep(const Sweep& sweep) {
  const Sensor& sensor = sweep.sensor();
  if (sensor.stripe_height == 1) {
    // Single lines cannot show how far the finger moved, so they must come about evenly spaced.
    return PaceImage({sensor.width, sweep.stripe_count(), sensor.dpi}, sweep.pixels(),
                     /*doubt_of_spacing=*/0.2F, "sweep");
  }
  const StripeWaves waves(sweep);
  return Assemble(sensor, waves, EstimateTravel(waves), "sweep");
}

absl::StatusOr<WaveRows> TouchRows(int width, std::span<const uint8_t> pixels) {
  if (width < kMinStripeWidth || pixels.empty() || pixels.size() % width != 0 ||
      std::max<size_t>(width, pixels.size() / width) > kMaxStripes) {
    return absl::InvalidArgumentError(absl::StrCat("a touch image must be whole lines of at least ",
                                                   kMinStripeWidth, " pixels, and at most ",
                                                   kMaxStripes, " on a side"));
  }
  const Sensor image = {width, static_cast<int>(pixels.size() / width), kCoreDpi};
  WHORL_ASSIGN_OR_RETURN(PacedSweep paced,
                         PaceImage(image, pixels, /*doubt_of_spacing=*/0, "image"));
  return std::move(paced.rows);
}

}  // namespace whorl::ridges
