#ifndef WHORL_CORE_MATCH_CORRESPONDENCE_H_
#define WHORL_CORE_MATCH_CORRESPONDENCE_H_

#include <vector>

namespace whorl {

// How the matcher lays one print on another, for people to look at.
struct Correspondence {
  struct Pair {
    int probe, reference;  // Places in Print::Unpack().
    float confidence;      // From a half to 1.
  };

  // Empty if the prints cannot be aligned at all.
  std::vector<Pair> pairs;
  // The rigid motion nearest to the matcher's warp: turn the probe about its centre by `rotation`,
  // in radians, and put that centre at (x, y) from the reference's.
  float rotation = 0;
  float x = 0;
  float y = 0;
};

}  // namespace whorl

#endif  // WHORL_CORE_MATCH_CORRESPONDENCE_H_
