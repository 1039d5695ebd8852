#ifndef WHORL_CORE_SEARCH_LEADERS_H_
#define WHORL_CORE_SEARCH_LEADERS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace whorl {

// The places of the `count` highest votes above 0, in ascending order. The last sixteenth of them
// may be swapped for as many of the next best.
std::vector<uint32_t> Leaders(std::span<const uint32_t> votes, size_t count);

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_LEADERS_H_
