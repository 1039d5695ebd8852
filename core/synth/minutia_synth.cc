#include "core/synth/minutia_synth.h"

#include <algorithm>
#include <complex>
#include <vector>

#include "core/base/random.h"
#include "core/synth/ridge_flow.h"

namespace whorl {
namespace {

using Point = RidgeFlow::Point;

// The pad is a grid with at most one minutia a cell, which keeps most of them a ridge or two apart.
constexpr int kColumns = 24;
constexpr int kRows = 28;
constexpr float kCellPx = 22;
// The share of cells that have one, near a core and far from any.
constexpr float kDenseShare = 0.7F;
constexpr float kSparseShare = 0.35F;
constexpr float kCoreReachPx = 70;
// Ridges swerve where one of them ends or splits.
constexpr float kWidestSkew = Radians(10);

constexpr float kMissingShare = 0.1F;
constexpr float kSpuriousShare = 0.03F;
constexpr float kSwappedTypeShare = 0.15F;
// A print is this much taller than wide.
constexpr float kElongation = 1.35F;

struct Feature {
  Point place;
  float skew;  // Of its direction against the flow.
  bool is_ending;
  float remoteness = 0;  // From the middle of the contact.
};

Feature DrawFeature(Random& random, int cell) {
  const int row = cell / kColumns;
  const Point place = {static_cast<float>(cell % kColumns) - kColumns / 2.0F + random.Uniform(),
                       static_cast<float>(row) - kRows / 2.0F + random.Uniform()};
  const float reversal = random.Chance(0.5F) ? kPi : 0;
  return {place * kCellPx, reversal + random.Uniform(-kWidestSkew, kWidestSkew),
          random.Chance(0.55F)};
}

Point Scatter(Random& random, float deviation) {
  return {random.Normal(0, deviation), random.Normal(0, deviation)};
}

// What an extractor would find on the whole pad.
std::vector<Feature> FindFeatures(const RidgeFlow& flow, Random& finger, Random& impression) {
  std::vector<Feature> features;
  features.reserve(kColumns * kRows);
  for (int cell = 0; cell < kColumns * kRows; ++cell) {
    const Feature feature = DrawFeature(finger, cell);
    const bool near_core = std::ranges::any_of(flow.cores(), [&](Point core) {
      return std::norm(feature.place - core) < kCoreReachPx * kCoreReachPx;
    });
    if (finger.Chance(near_core ? kDenseShare : kSparseShare) &&
        !impression.Chance(kMissingShare)) {
      features.push_back(feature);
    }
    if (impression.Chance(kSpuriousShare)) features.push_back(DrawFeature(impression, cell));
  }
  return features;
}

// How the finger lies on the sensor: turned, sheared and bent.
class Placement {
 public:
  explicit Placement(Random& random)
      : turn_(std::polar(random.Normal(1, 0.01F), random.Normal(0, Radians(10)))),
        shear_(Scatter(random, 0.015F)),
        bend_(Scatter(random, 8e-5F)),
        drag_(Scatter(random, 8e-5F)) {}

  Point operator()(Point z) const {
    return turn_ * (z + shear_ * std::conj(z) + bend_ * z * z + drag_ * std::norm(z));
  }

 private:
  Point turn_, shear_, bend_, drag_;
};

}  // namespace

Print SynthesizePrint(uint64_t finger, int impression, const PrintSynthOptions& options) {
  const uint64_t finger_seed = Random(options.seed, finger).Bits();
  Random finger_random(finger_seed);
  Random random(finger_seed + 1, impression);
  const RidgeFlow flow(finger_random);
  std::vector<Feature> features = FindFeatures(flow, finger_random, random);

  const Point contact = Scatter(random, 16);
  for (Feature& feature : features) {
    const Point offset = feature.place - contact;
    feature.remoteness = std::norm(Point(offset.real() * kElongation, offset.imag()));
  }
  const int count = options.rolled ? 100 + random.Below(51)
                                   : std::clamp(static_cast<int>(random.Normal(46, 8)), 25, 70);
  std::ranges::partial_sort(features, features.begin() + count, {}, &Feature::remoteness);
  features.resize(count);

  const Placement place(random);
  std::vector<Minutia> minutiae;
  for (const Feature& feature : features) {
    const Point ridge = std::polar(
        1.0F, flow.Orientation(feature.place.real(), feature.place.imag()) + feature.skew);
    const Point tail = place(feature.place - contact);
    const Point head = place(feature.place - contact + ridge);
    const Point seen = tail + Scatter(random, 1.6F);
    const bool is_ending = feature.is_ending != random.Chance(kSwappedTypeShare);
    minutiae.push_back({seen.real(), seen.imag(), random.Normal(std::arg(head - tail), Radians(4)),
                        is_ending ? MinutiaType::kEnding : MinutiaType::kBifurcation});
  }
  return Print::Create(minutiae).value();
}

}  // namespace whorl
