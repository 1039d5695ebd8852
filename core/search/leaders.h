#ifndef WHORL_CORE_SEARCH_LEADERS_H_
#define WHORL_CORE_SEARCH_LEADERS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/search/segment.h"

namespace whorl {

// The live slots of `segment` with the `count` highest of `votes`, highest first. Slots without a
// vote are left out.
std::vector<uint16_t> Leaders(std::span<const uint32_t> votes, const LiveSegment& segment,
                              size_t count);

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_LEADERS_H_
