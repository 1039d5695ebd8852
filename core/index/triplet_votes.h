#ifndef WHORL_CORE_INDEX_TRIPLET_VOTES_H_
#define WHORL_CORE_INDEX_TRIPLET_VOTES_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "core/index/index.h"

// How the triplet index turns hits into votes. A triangle of the probe and its like in a print say
// together where the probe lies on that print. A mate's hits agree on that, and a stranger's do
// not.

namespace whorl {

// Where a triangle lies in its print.
struct TrianglePose {
  float x, y;
  float heading_turns;
};

// A posting's payload: heading in 64ths of a turn (6 bits), then y and x in steps of 16 pixels
// (5 bits each). Places wrap around, which only lets a few more chance hits agree.
inline constexpr float kPoseStepPx = 16;

inline uint16_t PackPose(TrianglePose pose) {
  const auto steps = [](float value) { return static_cast<uint32_t>(value + 1024.5F); };
  return static_cast<uint16_t>(steps(pose.heading_turns * 64) << 10 |
                               (steps(pose.y / kPoseStepPx) & 31) << 5 |
                               (steps(pose.x / kPoseStepPx) & 31));
}

// A bucket that may hold a mate's copy of one of the probe's triangles.
struct TripletLookup {
  uint32_t hash;
  float chance;
  TrianglePose pose;
};

// Lookups of neighbouring triangles should be neighbours in `lookups`.
std::unique_ptr<Query> MakeTripletQuery(const std::vector<TripletLookup>& lookups,
                                        const QueryOptions& options);

}  // namespace whorl

#endif  // WHORL_CORE_INDEX_TRIPLET_VOTES_H_
