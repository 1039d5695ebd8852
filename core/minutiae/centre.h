#ifndef WHORL_CORE_MINUTIAE_CENTRE_H_
#define WHORL_CORE_MINUTIAE_CENTRE_H_

#include <algorithm>
#include <cmath>
#include <span>

#include "core/minutiae/minutia.h"

namespace whorl {

// Where, along one axis, a Print that is made of `minutiae` has its origin: in their middle, a
// whole number of pixels from the first.
inline float CentreOf(std::span<const Minutia> minutiae, float Minutia::* coordinate) {
  const auto [low, high] = std::ranges::minmax_element(minutiae, {}, coordinate);
  return (*low).*coordinate + std::floor(std::rint((*high).*coordinate - (*low).*coordinate) / 2);
}

}  // namespace whorl

#endif  // WHORL_CORE_MINUTIAE_CENTRE_H_
