#include "tools/fit_matcher/made_sets.h"

#include <array>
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

std::vector<LabelledPrint> OddSet(Random& random) {
  struct Shape {
    std::array<float, 2> widths, heights;  // From and to.
  };
  static constexpr std::array<Shape, 3> kShapes = {{{{1, 100}, {3, 100}},
                                                    {{0.5F, 30}, {100, kMaxPrintSpan}},
                                                    {{200, kMaxPrintSpan}, {400, kMaxPrintSpan}}}};
  const auto any_scale = [&](float least, float most) {
    return least * std::pow(most / least, random.Uniform());
  };
  std::vector<LabelledPrint> prints;
  for (int finger = 0; finger < 300; ++finger) {
    const auto& [widths, heights] = kShapes[finger % kShapes.size()];
    const float width = any_scale(widths[0], widths[1]);
    const float height = any_scale(heights[0], heights[1]);
    const float spread = random.Chance(0.5F) ? kPi : any_scale(0.1F, kPi);
    std::vector<Minutia> minutiae(
        std::lrint(any_scale(finger % 2 == 0 ? kMinMinutiae : 60, kMaxMinutiae)));
    for (Minutia& minutia : minutiae) {
      minutia = {random.Uniform(0, width), random.Uniform(0, height),
                 random.Uniform(-spread, spread)};
    }
    prints.push_back({finger, 1, Print::Create(minutiae)});
  }
  return prints;
}

}  // namespace whorl::fit
