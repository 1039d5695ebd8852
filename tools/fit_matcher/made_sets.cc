#include "tools/fit_matcher/made_sets.h"

#include <cmath>

#include "core/synth/minutia_synth.h"

namespace whorl::fit {

std::vector<LabelledPrint> SyntheticSet(bool rolled) {
  std::vector<LabelledPrint> prints;
  for (int finger = 0; finger < 60; ++finger) {
    for (int impression = 1; impression <= 2; ++impression) {
      prints.push_back({finger, impression,
                        SynthesizePrint(finger, impression, {.seed = 99, .rolled = rolled})});
    }
  }
  return prints;
}

std::vector<LabelledPrint> CrowdedSet(Random& random) {
  const auto any_scale = [&](float least, float most) {
    return least * std::pow(most / least, random.Uniform());
  };
  std::vector<LabelledPrint> prints;
  for (int finger = 0; finger < 150; ++finger) {
    const float width = any_scale(1, 100);
    const float height = any_scale(3, width < 15 ? kMaxPrintSpan : 100);
    const float spread = random.Chance(0.5F) ? kPi : any_scale(0.1F, kPi);
    std::vector<Minutia> minutiae(std::lrint(any_scale(kMinMinutiae, kMaxMinutiae)));
    for (Minutia& minutia : minutiae) {
      minutia = {random.Uniform(0, width), random.Uniform(0, height),
                 random.Uniform(-spread, spread)};
    }
    prints.push_back({finger, 1, Print::Create(minutiae)});
  }
  return prints;
}

}  // namespace whorl::fit
