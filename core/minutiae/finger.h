#ifndef WHORL_CORE_MINUTIAE_FINGER_H_
#define WHORL_CORE_MINUTIAE_FINGER_H_

#include <cstdint>

#include "core/minutiae/print.h"

namespace whorl {

// ISO's finger code: 1 to 5 from the right thumb to the right little finger, 6 to 10 on the left.
using Position = uint8_t;
inline constexpr Position kUnknownPosition = 0;
inline constexpr Position kLastPosition = 10;

// Whether two samples at these positions may be of one finger.
constexpr bool MayBeSameFinger(Position a, Position b) {
  return a == b || a == kUnknownPosition || b == kUnknownPosition;
}

// One impression of one finger.
struct Finger {
  Position position = kUnknownPosition;
  Print print;

  friend bool operator==(const Finger&, const Finger&) = default;
};

}  // namespace whorl

#endif  // WHORL_CORE_MINUTIAE_FINGER_H_
