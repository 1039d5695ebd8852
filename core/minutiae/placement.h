#ifndef WHORL_CORE_MINUTIAE_PLACEMENT_H_
#define WHORL_CORE_MINUTIAE_PLACEMENT_H_

#include <cstdint>

namespace whorl {

// Roughly where a probe lies on a reference: turned about its centre, which is then put at (x, y).
struct Placement {
  uint8_t rotation_steps;  // In 256ths of a turn.
  float x, y;
};

}  // namespace whorl

#endif  // WHORL_CORE_MINUTIAE_PLACEMENT_H_
