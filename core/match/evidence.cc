#include "core/match/evidence.h"

#include <algorithm>
#include <cmath>
#include <complex>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/match/evidence.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
// Once for each target:
#include "core/match/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::HWY_NAMESPACE {
namespace {

constexpr float kWideReachPx = 70;
constexpr float kCloseReachPx = 28;
constexpr float kDepthUnitPx = 40;

// A print's outline: the convex polygon around its minutiae whose sides face fixed directions.
class Outline {
 public:
  // The sides turn with `north`, so that the outline turns with the prints.
  Outline(const Points& points, Complex north) {
    static const auto kCompass = [] {
      Points compass{};
      for (int side = 0; side < kSides; ++side) {
        compass.cos[side] = std::cos(2 * kPi * static_cast<float>(side) / kSides);
        compass.sin[side] = std::sin(2 * kPi * static_cast<float>(side) / kSides);
      }
      return compass;
    }();
    for (int side = 0; side < kSides; side += kLanes) {
      const Complex normal = Directions(kCompass, side) * north;
      Floats reach = All(-Points::kFarAway);
      for (int i = 0; i < points.count; ++i)
        reach = hn::Max(reach, Dot(normal, PlaceOf(points, i)));
      Put(normal.re, normal_x_, side);
      Put(normal.im, normal_y_, side);
      Put(reach, reach_, side);
    }
  }

  // How far inside `place` lies: 1 is well inside, -1 well outside.
  Floats Depth(Complex place) const {
    Floats depth = All(kDepthUnitPx * 1.5F);
    for (int side = 0; side < kSides; ++side) {
      depth = hn::Min(depth, All(reach_[side]) - Dot(place, All(normal_x_[side], normal_y_[side])));
    }
    return hn::Max(depth * All(1 / kDepthUnitPx), All(-1));
  }

 private:
  static constexpr int kSides = 16;

  Column<float> normal_x_, normal_y_, reach_;
};

// Sums over the minutiae around a place, weighted by their nearness.
struct Surroundings {
  Floats wide, wide_flow, wide_paired;
  Floats close, close_flow, close_direction;
};

HWY_INLINE Surroundings Survey(Complex place, Complex direction, const Points& points,
                               const Column<float>& confidence) {
  Surroundings sums{All(0), All(0), All(0), All(0), All(0), All(0)};
  for (int k = 0; k < points.count; ++k) {
    const Floats squared = Norm(PlaceOf(points, k) - place);
    const Floats wide = Bell(squared, kWideReachPx);
    const Floats close = Bell(squared, kCloseReachPx);
    const Floats cosine = Dot(direction, DirectionOf(points, k));
    // Ridge flow has no sign: this is the squared sine of the angle between the ridges.
    const Floats crossing = hn::NegMulAdd(cosine, cosine, All(1));
    sums.wide += wide;
    sums.wide_flow = hn::MulAdd(wide, crossing, sums.wide_flow);
    sums.wide_paired = hn::MulAdd(wide, All(confidence[k]), sums.wide_paired);
    sums.close += close;
    sums.close_flow = hn::MulAdd(close, crossing, sums.close_flow);
    sums.close_direction = hn::MulAdd(close, cosine, sums.close_direction);
  }
  return sums;
}

// The root mean square of the sines behind a flow sum, drawn towards 0 where it has few terms.
HWY_INLINE Floats FlowAgreement(Floats flow, Floats weight) {
  return All(-2) * hn::Sqrt(Positive(flow) * Reciprocal(weight + All(0.2F)));
}

struct Side {
  const Points& points;
  Outline outline;
  Testimony& testimony;
};

void DescribeSurroundings(const Side& own, const Side& other) {
  auto& features = own.testimony.features;
  for (int i = 0; i < own.points.count; i += kLanes) {
    const Complex place = Places(own.points, i);
    const Complex direction = Directions(own.points, i);
    const Surroundings here = Survey(place, direction, own.points, features[kConfidence]);
    const Floats neighbours = Positive(here.wide - All(1));
    Put(own.outline.Depth(place), features[kOwnDepth], i);
    Put(RoughLog2(here.wide) - All(2), features[kOwnDensity], i);
    Put(RoughLog2(here.close), features[kOwnClustering], i);
    Put(FlowAgreement(here.wide_flow, neighbours), features[kOwnFlowAgreement], i);
    Put(All(2) * (here.wide_paired - Get(features[kConfidence], i)) *
            Reciprocal(neighbours + All(0.5F)),
        features[kPairedNearby], i);

    const Surroundings there =
        Survey(place, direction, other.points, other.testimony.features[kConfidence]);
    Put(other.outline.Depth(place), features[kOtherDepth], i);
    Put(RoughLog2(there.wide + All(0.5F)) - All(1), features[kOtherDensity], i);
    Put(RoughLog2(there.close + All(0.5F)), features[kOtherClustering], i);
    Put(FlowAgreement(there.wide_flow, there.wide), features[kOtherFlowAgreement], i);
    Put(FlowAgreement(there.close_flow, there.close), features[kOtherCloseFlowAgreement], i);
    Put(there.close_direction * Reciprocal(there.close + All(0.3F)),
        features[kOtherCloseDirectionAgreement], i);
  }
}

void DescribePairs(const Alignment& alignment, const Points& reference, Evidence& out) {
  for (Testimony* testimony : {&out.probe, &out.reference}) {
    for (int feature = kConfidence; feature <= kLocalStretch; ++feature) {
      for (int i = 0; i < testimony->count; i += kLanes)
        Put(All(0), testimony->features[feature], i);
    }
  }
  const Pairing& pairing = alignment.pairing;
  const Points& warped = alignment.warped;
  std::complex<float> mean_turn = 0;
  for (int k = 0; k < pairing.count; ++k) {
    const int i = pairing.probe[k];
    mean_turn += pairing.confidence[k] * std::complex(alignment.turn_re[i], alignment.turn_im[i]);
  }
  mean_turn /= std::sqrt(std::norm(mean_turn) + 1e-9F);

  for (int k = 0; k < pairing.count; ++k) {
    const int i = pairing.probe[k];
    const int j = pairing.reference[k];
    const auto set = [&](Feature feature, float value) {
      out.probe.features[feature][i] = out.reference.features[feature][j] = value;
    };
    const float dx = warped.x[i] - reference.x[j];
    const float dy = warped.y[i] - reference.y[j];
    const std::complex turn(alignment.turn_re[i], alignment.turn_im[i]);
    set(kConfidence, pairing.confidence[k]);
    set(kAlongRidgeError, std::abs(dx * reference.cos[j] + dy * reference.sin[j]) / 6);
    set(kAcrossRidgeError, std::abs(dy * reference.cos[j] - dx * reference.sin[j]) / 5);
    set(kDirectionError,
        5 * std::abs(warped.sin[i] * reference.cos[j] - warped.cos[i] * reference.sin[j]));
    set(kTypeAgreement, warped.type[i] * reference.type[j]);
    set(kUncertainty, std::sqrt(alignment.variance[i]) / 2 - 2);
    set(kLocalStretch, 10 * std::sqrt(std::norm(turn - mean_turn)));
  }
}

// The share of the minutiae inside the other print's outline that have a partner.
float PairedShare(const Evidence& evidence) {
  Floats paired = All(0);
  Floats overlapping = All(0);
  for (const Testimony* testimony : {&evidence.probe, &evidence.reference}) {
    for (int i = 0; i < testimony->count; i += kLanes) {
      const Floats confidence = Get(testimony->features[kConfidence], i);
      const Floats inside =
          hn::Min(hn::MulAdd(Get(testimony->features[kOtherDepth], i), All(2), All(0.5F)), All(1));
      paired += confidence;
      overlapping += hn::IfThenElseZero(Below(testimony->count, i), hn::Max(confidence, inside));
    }
  }
  return Sum(paired) / (Sum(overlapping) + 4);
}

}  // namespace

void GatherEvidence(const Alignment& alignment, const Points& reference, Evidence& out) {
  out.probe.count = alignment.warped.count;
  out.reference.count = reference.count;
  DescribePairs(alignment, reference, out);

  const Pairing& pairing = alignment.pairing;
  const auto surest =
      std::max_element(pairing.confidence.begin(), pairing.confidence.begin() + pairing.count);
  const Complex north =
      DirectionOf(reference, pairing.reference[surest - pairing.confidence.begin()]);
  const Side probe_side{alignment.warped, Outline(alignment.warped, north), out.probe};
  const Side reference_side{reference, Outline(reference, north), out.reference};
  DescribeSurroundings(probe_side, reference_side);
  DescribeSurroundings(reference_side, probe_side);

  const Floats paired_share = All(4 * PairedShare(out) - 2);
  for (Testimony* testimony : {&out.probe, &out.reference}) {
    const Floats count = RoughLog2(All(static_cast<float>(testimony->count) / 40));
    for (int i = 0; i < testimony->count; i += kLanes) {
      Put(paired_share, testimony->features[kPairedShare], i);
      Put(count, testimony->features[kOwnCount], i);
    }
  }
}

}  // namespace whorl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl {

HWY_EXPORT(GatherEvidence);

void GatherEvidence(const Alignment& alignment, const Points& reference, Evidence& out) {
  HWY_DYNAMIC_DISPATCH(GatherEvidence)(alignment, reference, out);
}

}  // namespace whorl
#endif
