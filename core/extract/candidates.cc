#include "core/extract/candidates.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <span>

#include "core/extract/phase.h"
#include "core/extract/spirals.h"

namespace whorl::extract {
namespace {

using Point = std::complex<float>;

// Other spirals farther than this say nothing.
constexpr float kReachPx = 32;

Point PlaceOf(const Minutia& minutia) { return {minutia.x, minutia.y}; }

// Of `spirals`, which are in the order of their rows, those in the rows near `centre`.
std::span<const Spiral> Band(std::span<const Spiral> spirals, const Spiral& centre) {
  const auto from = [&](float y) {
    const float row_start = Nodes::ToPixels(std::floor(Nodes::FromPixels(y)));
    return std::ranges::partition_point(spirals,
                                        [&](const Spiral& spiral) { return spiral.y < row_start; });
  };
  return {from(centre.y - kReachPx), from(centre.y + kReachPx + Nodes::kStep)};
}

Plane Amplitude(const ComplexPlane& field) {
  Plane amplitude(field.re.width(), field.re.height());
  for (int y = 0; y < amplitude.height(); ++y) {
    for (int x = 0; x < amplitude.width(); ++x) {
      amplitude[y][x] =
          std::sqrt(field.re[y][x] * field.re[y][x] + field.im[y][x] * field.im[y][x]);
    }
  }
  return amplitude;
}

// Values on a circle around a spiral.
struct Ring {
  float mean, least, greatest, ahead, behind;
};

class Witness {
 public:
  Witness(const Ridges& ridges, const Phase& phase)
      : ridges_(ridges),
        spirals_(FindSpirals(phase, phase.smoothed)),
        raw_spirals_(FindSpirals(phase, phase.measured)),
        amplitude_(Amplitude(phase.smoothed)),
        raw_amplitude_(Amplitude(phase.measured)),
        wide_clarity_(Blur(ridges.flow.clarity, 2)) {}

  const std::vector<Spiral>& spirals() const { return spirals_; }

  Clues Describe(const Spiral& spiral) {
    place_ = PlaceOf(spiral);
    heading_ = std::polar(1.0F, spiral.direction);
    count_ = 0;
    Add({std::log(spiral.steepness + 0.005F), std::abs(spiral.ending)});
    DescribeSkin();
    DescribeWave();
    DescribeNeighbours(spiral);
    return clues_;
  }

 private:
  void Add(std::initializer_list<float> clues) {
    for (const float clue : clues) clues_.at(count_++) = clue;
  }

  template <typename Sample>
  Ring Around(float radius, Sample sample) const {
    constexpr float kHalf = 0.7071F;
    constexpr std::array<Point, 8> kCompass = {{{1, 0},
                                                {kHalf, kHalf},
                                                {0, 1},
                                                {-kHalf, kHalf},
                                                {-1, 0},
                                                {-kHalf, -kHalf},
                                                {0, -1},
                                                {kHalf, -kHalf}}};
    std::array<float, kCompass.size()> values;
    float sum = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      const Point at = place_ + radius * heading_ * kCompass[i];
      sum += values[i] = sample(at.real(), at.imag());
    }
    return {sum / values.size(), std::ranges::min(values), std::ranges::max(values), values[0],
            values[4]};
  }

  template <typename Grid>
  Ring Around(float radius, const Plane& plane) const {
    return Around(radius, [&](float x, float y) { return Grid::At(plane, x, y); });
  }
  float Here(const Plane& cells) const { return Cells::At(cells, place_.real(), place_.imag()); }

  void DescribeSkin() {
    const Relief& relief = ridges_.relief;
    const Ring contrast = Around<Cells>(12, relief.contrast);
    const Ring grey = Around<Cells>(12, relief.grey);
    const Ring clarity = Around<Cells>(12, ridges_.flow.clarity);
    Add({std::log(std::min(Here(ridges_.depth), 8.0F) + 0.5F),
         std::log(Here(relief.contrast) + 0.05F),
         std::log((contrast.least + 0.02F) / (contrast.greatest + 0.02F)),
         std::log(0.1F + (grey.greatest - grey.least) /
                             (relief.typical_contrast * (contrast.mean + 0.02F))),
         Here(ridges_.flow.clarity), clarity.least, clarity.mean, Here(wide_clarity_),
         ridges_.mean_clarity});
  }

  void DescribeWave() {
    for (const float radius : {7.0F, 14.0F}) {
      const Ring ring = Around<Nodes>(radius, amplitude_);
      const Ring raw = Around<Nodes>(radius, raw_amplitude_);
      Add({ring.mean, ring.least, ring.ahead, ring.behind, raw.mean, raw.least});
    }
    const Ring far = Around<Nodes>(24, amplitude_);
    Add({far.mean, far.least, Nodes::At(raw_amplitude_, place_.real(), place_.imag())});

    const Flow& flow = ridges_.flow;
    const Point across = -heading_ * heading_;
    const Ring bend = Around(12, [&](float x, float y) {
      const Point there(Cells::At(flow.cos, x, y), Cells::At(flow.sin, x, y));
      return 1 - (there * std::conj(across)).real() / std::sqrt(std::norm(there) + 1e-9F);
    });
    const float spacing = std::log(ridges_.mean_frequency / Here(flow.frequency));
    Add({std::log(bend.mean + 0.005F), std::log(bend.greatest + 0.005F), spacing,
         std::abs(spacing)});
  }

  void DescribeNeighbours(const Spiral& spiral) {
    // A gap or a bridge leaves two spirals of opposite direction close together.
    float nearest_alike = kReachPx;
    Point nearest_opposite(kReachPx, 0);
    float crowd = 0;
    float alike_crowd = 0;
    for (const Spiral& other : Band(spirals_, spiral)) {
      const Point offset = (PlaceOf(other) - place_) * std::conj(heading_);
      const float distance = std::sqrt(std::norm(offset));
      if (&other == &spiral || distance >= kReachPx) continue;
      crowd += 1 - distance / kReachPx;
      if (std::cos(other.direction - spiral.direction) > 0) {
        nearest_alike = std::min(nearest_alike, distance);
        alike_crowd += 1 - distance / kReachPx;
      } else if (std::norm(offset) < std::norm(nearest_opposite)) {
        nearest_opposite = offset;
      }
    }
    // Smoothing hardly moves a true one, and removes the false ones around it.
    float moved = kReachPx / 2;
    float raw_crowd = 0;
    for (const Spiral& raw : Band(raw_spirals_, spiral)) {
      const float distance = std::sqrt(std::norm(PlaceOf(raw) - place_));
      if (distance >= kReachPx) continue;
      raw_crowd += 1 - distance / kReachPx;
      if (std::cos(raw.direction - spiral.direction) > 0) moved = std::min(moved, distance);
    }
    const float gap = std::sqrt(std::norm(nearest_opposite));
    const float closeness = (1 - gap / kReachPx) / (gap + 0.1F);
    Add({std::log(nearest_alike + 2), std::log(gap + 2), closeness * nearest_opposite.real(),
         closeness * std::abs(nearest_opposite.imag()), std::log1p(crowd), std::log1p(alike_crowd),
         std::log(moved + 0.5F), std::log1p(raw_crowd), std::log(Here(ridges_.flow.frequency)),
         std::log(std::hypot(Here(ridges_.flow.cos), Here(ridges_.flow.sin)) + 0.05F)});
  }

  const Ridges& ridges_;
  std::vector<Spiral> spirals_, raw_spirals_;
  Plane amplitude_, raw_amplitude_, wide_clarity_;

  // Of the spiral that is being described.
  Point place_, heading_;
  Clues clues_ = {};
  size_t count_ = 0;
};

}  // namespace

std::vector<Candidate> FindCandidates(const Ridges& ridges) {
  Witness witness(ridges, FindPhase(ridges.relief, ridges.flow, ridges.depth));
  std::vector<Candidate> candidates;
  candidates.reserve(witness.spirals().size());
  for (const Spiral& spiral : witness.spirals())
    candidates.push_back({spiral, witness.Describe(spiral)});
  return candidates;
}

}  // namespace whorl::extract
