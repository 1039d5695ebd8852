#ifndef WHORL_CORE_INDEX_HEADING_H_
#define WHORL_CORE_INDEX_HEADING_H_

#include <cmath>

namespace whorl {

// atan2(y, x) in turns, from -1/2 to 1/2, to within a third of a degree and with no branch.
inline float HeadingTurns(float x, float y) {
  const float slope = (std::abs(y) - std::abs(x)) / (std::abs(y) + std::abs(x) + 1e-9F);
  const float in_quadrant = 0.125F + slope * (0.1548F - 0.0298F * slope * slope);
  return std::copysign(0.25F - std::copysign(0.25F - in_quadrant, x), y);
}

}  // namespace whorl

#endif  // WHORL_CORE_INDEX_HEADING_H_
