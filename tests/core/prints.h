#ifndef WHORL_TESTS_CORE_PRINTS_H_
#define WHORL_TESTS_CORE_PRINTS_H_

#include <complex>
#include <vector>

#include "core/base/random.h"
#include "core/minutiae/finger.h"
#include "core/synth/minutia_synth.h"

namespace whorl::test {

inline Finger Impression(uint64_t finger, int impression, Position position = kUnknownPosition) {
  return {position, SynthesizePrint(finger, impression)};
}

inline Print Turned(const Print& print, float degrees) {
  std::vector<Minutia> minutiae = print.Unpack();
  for (Minutia& minutia : minutiae) {
    const auto place = std::complex(minutia.x, minutia.y) * std::polar(1.0F, Radians(degrees));
    minutia = {place.real(), place.imag(), minutia.direction + Radians(degrees), minutia.type};
  }
  return Print::Create(minutiae).value();
}

// Minutiae with no ridge flow, in a box of any shape.
inline std::vector<Minutia> Scattered(int count, float width, float height, Random& random) {
  std::vector<Minutia> minutiae(count);
  for (Minutia& minutia : minutiae) {
    minutia = {random.Uniform(0, width), random.Uniform(0, height), random.Uniform(-kPi, kPi)};
  }
  return minutiae;
}

// Prints at the limits of what is accepted.
inline std::vector<Print> OddPrints() {
  Random random(1);
  std::vector<Print> prints;
  for (const int count : {kMinMinutiae, 16, 17, 64, 65, kMaxMinutiae}) {
    for (const float width : {0, 3, 300, kMaxPrintSpan}) {
      for (const float height : {3, 300, kMaxPrintSpan}) {
        prints.push_back(Print::Create(Scattered(count, width, height, random)).value());
      }
    }
  }
  return prints;
}

}  // namespace whorl::test

#endif  // WHORL_TESTS_CORE_PRINTS_H_
