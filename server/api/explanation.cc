#include "server/api/explanation.h"

#include <cmath>
#include <complex>

#include "server/api/fields.h"

namespace whorl {
namespace {

std::complex<float> CentreOf(const FingerRecord& finger) {
  return {static_cast<float>(finger.centre_x), static_cast<float>(finger.centre_y)};
}

void SetFinger(const FingerRecord& finger, size_t index, v1::ComparedFinger& out) {
  out.set_finger_index(index);
  Describe(finger, *out.mutable_finger());
  if (!finger.print) return;
  // Core's angles grow clockwise on the screen, and the API's the other way.
  for (const Minutia& minutia : finger.print->Unpack()) {
    v1::Minutia& listed = *out.add_minutiae();
    listed.set_x(minutia.x + CentreOf(finger).real());
    listed.set_y(minutia.y + CentreOf(finger).imag());
    listed.set_angle_degrees(std::fmod(360 - Degrees(minutia.direction), 360.0F));
    listed.set_type(static_cast<v1::MinutiaType>(minutia.type));
  }
}

void SetPairs(const Correspondence& prints, const FingerRecord& probe,
              const FingerRecord& reference, v1::FingerComparison& out) {
  if (prints.pairs.empty()) return;
  for (const Correspondence::Pair& pair : prints.pairs) {
    v1::MinutiaPair& listed = *out.add_pairs();
    listed.set_probe(pair.probe);
    listed.set_reference(pair.reference);
  }
  // Core turns the probe about its centre, and the API about the corner of its image.
  const std::complex<float> shift = CentreOf(reference) + std::complex(prints.x, prints.y) -
                                    CentreOf(probe) * std::polar(1.0F, prints.rotation);
  v1::Alignment& alignment = *out.mutable_alignment();
  alignment.set_rotation_degrees(Degrees(WrapAngle(-prints.rotation)));
  alignment.set_shift_x(shift.real());
  alignment.set_shift_y(shift.imag());
}

}  // namespace

void Describe(const Verdict& verdict, const Probe& probe, v1::Explanation& out) {
  for (const Comparison& comparison : verdict.comparisons) {
    const FingerRecord& finger = probe.read[comparison.probe_index];
    v1::FingerComparison& listed = *out.add_comparisons();
    SetFinger(finger, comparison.probe_index, *listed.mutable_probe());
    SetFinger(comparison.reference, comparison.reference_index, *listed.mutable_reference());
    listed.set_score(comparison.score);
    listed.set_share(comparison.share);
    SetPairs(comparison.prints, finger, comparison.reference, listed);
    for (const AlignmentStep& step : comparison.path) Describe(step, *listed.add_path());
  }
}

void Describe(const AlignmentStep& step, v1::AlignmentStep& out) {
  out.set_probe_stripe(step.probe_stripe);
  out.set_reference_stripe(step.reference_stripe);
  out.set_shift(step.shift);
  out.set_angle_degrees(step.angle_degrees);
}

}  // namespace whorl
